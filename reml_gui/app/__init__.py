"""Start-up, the main window, and its theme."""
