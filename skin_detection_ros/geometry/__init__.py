"""Crops, skeletons, regions and cameras: what every stage speaks in."""
