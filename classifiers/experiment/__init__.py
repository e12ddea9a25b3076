"""Jobs, their results, and where they run."""
