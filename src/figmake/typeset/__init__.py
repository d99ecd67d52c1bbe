"""Recorded values as a reader sees them, apart from any markup language."""
