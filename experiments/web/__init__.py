"""What the pages and API routes of every subject share."""
