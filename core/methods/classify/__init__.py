"""Unsupervised classes."""
