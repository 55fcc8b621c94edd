"""Studies, and the experiments that they make."""
