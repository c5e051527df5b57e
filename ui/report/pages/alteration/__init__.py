"""The report of an alteration map."""
