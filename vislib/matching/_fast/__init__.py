"""How score maps are made quickly. The scores themselves are defined in `matching.scores`."""
