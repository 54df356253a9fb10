"""Images, videos, bags, image encodings and model files."""
