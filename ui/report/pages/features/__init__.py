"""The reports of the feature extractors."""
