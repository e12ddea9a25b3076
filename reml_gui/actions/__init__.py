"""Every command of the window, declared once, in one file for each menu."""
