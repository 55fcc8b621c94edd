"""The exact methods: `polytree`, `rimdp` and the pick `sweep`, each a `method.Method`.

The last two list their states (`*_states`), then fill an array for each (`*_arrays`).
"""
