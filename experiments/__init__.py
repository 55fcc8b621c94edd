"""The Django app: the store, running, pages and the API."""
