"""Matching by features: `descriptors`, the `ratio_test` and a `homography`, joined in `matches`."""
