"""Gesture classification from a verified hand."""
