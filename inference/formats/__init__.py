"""Reading and writing ranking files and poset files."""

from inference.formats.attributes import add_attributes
from inference.formats.limits import MAX_BYTES
from inference.formats.options import ReadOptions
from inference.formats.poset_files import read_poset
from inference.formats.reading import Reading, read_ends, read_file, read_rankings
from inference.formats.summary import summarise
from inference.formats.tables.exported import csv_pieces, spreadsheet_text
from inference.formats.writing import preflib_pieces, preflib_type, write_rankings
from inference.rankings import Question

__all__ = [
    "MAX_BYTES",
    "Question",
    "ReadOptions",
    "Reading",
    "add_attributes",
    "csv_pieces",
    "preflib_pieces",
    "preflib_type",
    "read_ends",
    "read_file",
    "read_poset",
    "read_rankings",
    "spreadsheet_text",
    "summarise",
    "write_rankings",
]
