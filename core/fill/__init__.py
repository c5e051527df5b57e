"""Fill that a file does not tag. It gives itself away: pixels exactly alike, apart from the data."""
