"""Unsupervised classification."""
