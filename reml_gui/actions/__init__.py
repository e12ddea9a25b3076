"""Every command of the window, declared once, by menu."""
