"""The empty cell as a reference, and what differs from it. Pictures here are thumbnails."""
