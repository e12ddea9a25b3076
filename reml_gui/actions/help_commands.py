"""The Help menu."""

from reml_gui.actions.command import Command, StandardKey

HELP = {
    "manual": Command(
        "&Help on This Panel",
        "Open the manual at the page about the panel that you are working in.",
        lambda window: window.show_manual(),
        shortcut=StandardKey.HelpContents,
    ),
    "tutorial": Command(
        "&Tutorial",
        "Open a ten-minute introduction to the toolbox.",
        lambda window: window.show_manual("tutorial.md"),
    ),
    "keys": Command(
        "&Mouse and Keys",
        "List the mouse gestures and keyboard shortcuts.",
        lambda window: window.show_keys(),
        shortcut="Ctrl+/",
    ),
    "about": Command(
        "&About REML Toolbox",
        "Show the version, the licence and the credits.",
        lambda window: window.show_about(),
        starts_section=True,
    ),
}
