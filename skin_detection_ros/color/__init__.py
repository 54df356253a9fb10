"""Which pixels have the color of skin."""
