"""What several kinds of run share, and the displays that are too long for a kind's module."""
