"""Reading and writing ranking files and poset files."""

from inference.formats.options import ReadOptions
from inference.formats.reading import Reading, read_file, read_rankings
from inference.rankings import Question

__all__ = ["Question", "ReadOptions", "Reading", "read_file", "read_rankings"]
