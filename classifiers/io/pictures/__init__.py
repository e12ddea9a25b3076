"""From picture files, and rows of pixels, to pictures of one size."""
