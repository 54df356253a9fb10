"""Data sets, scores, calibration, and all fitting."""
