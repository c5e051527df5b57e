"""One reader per product. Each tells which files are its own, and describes their bands."""
