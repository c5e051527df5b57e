"""Where pixels lie: grids, their alignment, and areas on them."""
