"""Whole jobs on paths and plain values. Each Processing algorithm calls one of them."""
