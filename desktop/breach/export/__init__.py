"""From pixels to files: PNG, numbered PNGs, MP4, WebM and GIF."""
