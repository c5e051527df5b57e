"""Scores that show altered rock."""
