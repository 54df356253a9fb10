"""Background subtraction against a reference of the empty cell. All images are thumbnails."""
