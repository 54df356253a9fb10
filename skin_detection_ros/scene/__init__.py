"""Analysis of the whole image: change, image quality, stream health, light and time."""
