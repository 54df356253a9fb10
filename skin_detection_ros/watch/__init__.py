"""Whether the pictures and their timing can be trusted."""
