"""Rankings in tables: one reader of cells, and a module for each layout."""
