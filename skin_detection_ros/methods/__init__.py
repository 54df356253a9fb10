"""The ways from a picture to hands. Each joins stages that know nothing of each other."""
