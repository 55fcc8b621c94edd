"""Uploaded ranking data: storing it, its pages and API routes."""
