"""One training run: a `Job` goes through `run`, and gives a `Result` and a `Model`."""
