"""The shipped weights, and loading all the models that the settings name."""
