"""The ways in which a table holds rankings. A module here that has a `LAYOUT` is one."""

from inference.formats.discovery import discover
from inference.formats.tables.layouts.base import Layout

LAYOUTS: dict[str, Layout] = discover(__name__, "LAYOUT")
