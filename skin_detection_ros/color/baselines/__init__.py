"""The other papers' methods."""
