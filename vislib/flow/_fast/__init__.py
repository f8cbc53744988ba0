"""The compiled loops and the memory layouts under Lucas-Kanade."""
