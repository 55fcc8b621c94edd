"""Runs as users see them: launching, pages and API routes."""
