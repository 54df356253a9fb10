"""Nodes and message conversion. Only this package imports rclpy."""
