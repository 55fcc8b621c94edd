"""What a worker does: taking runs from the queue to their results."""
