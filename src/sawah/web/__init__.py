"""The field app: its HTTP API, pages and static files."""
