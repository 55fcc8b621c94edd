"""The compiled passes over the lists, which every model shares.

`likelihood` is the one likelihood kernel, and `sufficient_statistics` the one pass that counts wins
and waits. `assignment` and `leave_one_out` draw people's clusters.
"""
