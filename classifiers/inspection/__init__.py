"""Ways to find out what a trained model relies on."""
