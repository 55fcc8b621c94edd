"""Inference on ranking data. Needs no server and no store."""
