"""Multi-hand tracking."""
