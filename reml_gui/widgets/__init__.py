"""What the panels are made of, and the samples beside them."""
