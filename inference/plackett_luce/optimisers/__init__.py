"""Searches for one best fit: Newton's method for one model, EM and split-merge for several."""
