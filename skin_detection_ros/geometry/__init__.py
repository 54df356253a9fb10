"""Crops, landmarks, regions, poses and the camera model."""
