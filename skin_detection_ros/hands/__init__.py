"""From pixels and landmarks to hands that last over time."""
