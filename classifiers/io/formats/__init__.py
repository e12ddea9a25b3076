"""Read each file format. A reader gives a `Table`, or a file's named `Variables`."""
