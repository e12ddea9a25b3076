"""The four numbered panels: Load Data, Network Parameters, Train and Results."""
