"""Steps that prepare rows for a classifier."""
