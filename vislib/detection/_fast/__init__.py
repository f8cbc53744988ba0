"""The compiled loops under background subtraction and spots."""
