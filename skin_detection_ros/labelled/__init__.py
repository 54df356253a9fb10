"""Labelled sets, and scoring against them."""
