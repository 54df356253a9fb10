"""What the numerical code runs on: Numba, LiteRT and one core."""
