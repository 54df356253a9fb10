"""The hand detector, verifier and landmark networks, and the choice of search windows."""
