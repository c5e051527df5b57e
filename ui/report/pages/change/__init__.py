"""The report of a change map."""
