"""Smooth flow: the field that minimises a data term plus a smoothness term (chapter 16)."""
