"""From image files, and rows of pixels, to images of one size."""
