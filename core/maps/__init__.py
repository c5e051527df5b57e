"""Images as maps: their patches, and their agreement with known classes."""
