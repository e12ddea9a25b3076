"""Where work runs: on which device, in which process, and on which machines."""
