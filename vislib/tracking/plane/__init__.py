"""Following a flat thing by its four corners: `track_plane` and `PlaneTracker`."""
