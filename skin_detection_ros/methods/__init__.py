"""The two ways to find a frame's hands: the tracker, and skin color alone."""
