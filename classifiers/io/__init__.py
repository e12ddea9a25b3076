"""Reading has three stages: open a file, infer its schema, and apply that schema."""
