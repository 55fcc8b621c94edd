"""How runs get from the queue to a result."""
