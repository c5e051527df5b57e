"""One page per method: what its report says, in what order."""
