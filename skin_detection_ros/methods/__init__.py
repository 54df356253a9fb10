"""The two halves of a frame's work: finding its hands, and then all else in the cell."""
