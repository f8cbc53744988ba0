"""Linking detections into tracks. Start reading at `linker.py`, and then `whole_tracks.py`."""
