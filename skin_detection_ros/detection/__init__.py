"""The palm and landmark networks, and where to point them."""
