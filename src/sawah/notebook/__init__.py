"""What a user keeps: observations and taught photos, in one SQLite file."""
