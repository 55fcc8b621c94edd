"""Stored posets and reference rankings."""
