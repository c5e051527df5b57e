"""Moments of pixels, and the large products that make and use them."""
