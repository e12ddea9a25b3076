"""Work made of many runs: comparing, tuning, cross-validation and the region test."""
