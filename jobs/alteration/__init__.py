"""Alteration mapping."""
