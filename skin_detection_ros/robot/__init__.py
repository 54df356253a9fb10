"""The robot: its URDF, its kinematics, its picture, and its distance to people."""
