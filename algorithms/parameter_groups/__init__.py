"""Parameters that algorithms share. Each group declares itself, and reads or writes its values."""
