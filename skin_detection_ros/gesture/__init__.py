"""Gestures: from a verified hand to a word that a robot can trust."""
