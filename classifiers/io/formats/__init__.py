"""One reader a format. Each gives a `Table`, or named `Variable`s."""
