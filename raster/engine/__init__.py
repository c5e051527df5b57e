"""Passes over a scene, block by block."""
