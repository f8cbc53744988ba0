"""The compiled loops under filters and descriptors."""
