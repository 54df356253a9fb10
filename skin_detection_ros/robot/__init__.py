"""The robot: its URDF, forward kinematics, rendering, and distance to people."""
