"""Fill that is not tagged. It gives itself away: pixels exactly alike, apart from the data."""
