"""The right side of the window: samples, results and predictions."""
