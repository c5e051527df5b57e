"""Bands apart from their pixels: what they are, how users list them, and how two sets pair up."""
