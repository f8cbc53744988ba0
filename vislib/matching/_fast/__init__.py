"""How score maps are made quickly. No formula is defined here: those are in `matching.scores`."""
