"""Pictures, videos, bags, image encodings and model files."""
