"""Feature extractors for hyperspectral imagery."""
