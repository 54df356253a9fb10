"""Following hands over time."""
