"""Finding the unusual, and finding given materials."""
