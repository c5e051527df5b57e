"""The component inspector: a dock that explains pixels and regions, and shows feature space."""
