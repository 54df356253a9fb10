"""What the picture says before any hand is sought: change, image quality, light and time."""
