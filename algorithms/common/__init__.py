"""The base of every algorithm, and the bridge between Processing and plain values."""
