"""Qt adapters of `classifiers.study`: signals, progress and requests to the workers."""
