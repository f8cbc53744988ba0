"""What makes warping fast. Nothing here changes what is computed."""
