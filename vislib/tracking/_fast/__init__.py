"""The compiled loops under the trackers."""
