"""Corrections for colored and uneven light, made before any method."""
