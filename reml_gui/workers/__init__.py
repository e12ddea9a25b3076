"""The worker processes: the client that talks to one, and the tasks that they run."""
