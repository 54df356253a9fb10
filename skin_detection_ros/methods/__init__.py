"""The two stages of a frame: finding hands, and then the robot and intrusions."""
