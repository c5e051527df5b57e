"""The mathematics of each method."""
