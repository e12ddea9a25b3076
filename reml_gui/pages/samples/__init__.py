"""The training samples, and the regions drawn on them."""
