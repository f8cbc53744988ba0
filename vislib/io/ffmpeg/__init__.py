"""Video files, through FFmpeg: `container` → `packets` → `decoding` → `pixels`, led by `reader`."""
