"""The default tracker, in `tracker`, and one file for each of its parts."""
