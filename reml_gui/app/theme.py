"""The light and dark themes, and the program's icon."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPalette, QPen, QPixmap
from PySide6.QtWidgets import QApplication

REGION = QColor("#ff3b30")  # The outline of a region.
ESTIMATED = QColor("#ffd60a")  # The outline of a region that was estimated, not detected.
# The lines on the two sides of those outlines, which make them show on any colour.
DARK_CASING = QColor("black")
LIGHT_CASING = QColor("white")
ACCENT = "#1f6fd0"
_LIGHT = {
    "window": "#eef0f3",
    "card": "#ffffff",
    "button": "#f7f8fa",
    "line": "#d3d7de",
    "text": "#1b1e23",
    "muted": "#5d6572",
    "faint": "#9aa1ac",
    "error": "#8f1d14",
    "error_background": "#fdecea",
    "link": ACCENT,
}
_DARK = {
    "window": "#1a1c20",
    "card": "#26292f",
    "button": "#383c44",
    "line": "#464b55",
    "text": "#e8eaed",
    "muted": "#a7aeba",
    "faint": "#727985",
    "error": "#ffb4ab",
    "error_background": "#4a2220",
    "link": "#86b7f5",
}
# A name in single braces stands for one of the colours above.
_STYLE_SHEET = """
QFrame#card {{ background: {card}; border: 1px solid {line}; border-radius: 8px; }}
QLabel#heading {{ font-weight: 600; }}
QLabel#step {{ background: {accent}; color: white; border-radius: 9px; font-weight: 600; }}
QLabel#muted {{ color: {muted}; }}
QLabel#figure {{ font-size: 18pt; font-weight: 600; }}
QLabel#problem {{
    background: {error_background}; color: {error}; border-radius: 5px; padding: 5px;
}}
QPushButton#primary {{
    background: {accent}; color: white; border: 2px solid {accent}; border-radius: 5px;
    padding: 4px 20px; font-weight: 600;
}}
QPushButton#primary:hover, QPushButton#primary:focus {{ border-color: #86b7f5; }}
QPushButton#primary:disabled {{ background: {line}; border-color: {line}; color: {muted}; }}
QProgressBar {{ background: {line}; border: none; border-radius: 3px; max-height: 6px; }}
QProgressBar::chunk {{ background: {accent}; border-radius: 3px; }}
QCheckBox::indicator:unchecked:enabled, QTreeView::indicator:unchecked {{
    background: {card}; border: 1px solid {faint}; border-radius: 2px;
}}
QRadioButton::indicator:unchecked:enabled {{
    background: {card}; border: 1px solid {faint}; border-radius: 7px;
}}
QRadioButton::indicator:checked:enabled {{
    background: {accent}; border: 1px solid {accent}; border-radius: 7px;
}}
QTabWidget::pane {{ border: none; border-top: 1px solid {line}; }}
QTabBar::tab {{
    background: transparent; color: {muted}; padding: 4px 9px;
    border-bottom: 2px solid transparent;
}}
QTabBar::tab:selected {{ color: {text}; border-color: {accent}; }}
QTabBar::tab:focus {{ background: {window}; }}
QHeaderView::section {{
    background: {card}; color: {muted}; border: none; border-bottom: 1px solid {line};
    padding: 2px 4px;
}}
QTreeWidget#models {{ background: transparent; border: none; outline: none; }}
QTreeWidget#models::item:disabled {{ color: {muted}; }}
QTreeWidget#models::item {{ padding: 5px 2px; }}
QTreeWidget#models::item:selected {{ background: {accent}; color: white; }}
"""


def apply(choice: str) -> None:
    """Give the whole program the theme "light" or "dark", or with "system" the system's."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    if choice == "system":
        is_dark = app.styleHints().colorScheme() == Qt.ColorScheme.Dark
    else:
        is_dark = choice == "dark"
    colours = _DARK if is_dark else _LIGHT
    # A style sheet hides the style's name, and is only there if the style was set before.
    if not app.styleSheet() and app.style().name() != "fusion":
        app.setStyle("Fusion")
    app.setPalette(_palette(colours))
    app.setStyleSheet(_STYLE_SHEET.format(accent=ACCENT, **colours))


def _palette(colours: dict[str, str]) -> QPalette:
    """Return Qt's palette for a theme. It colours whatever the style sheet does not."""
    role = QPalette.ColorRole
    colour_of_role = {
        role.WindowText: colours["text"],
        role.Text: colours["text"],
        role.ButtonText: colours["text"],
        role.ToolTipText: colours["text"],
        role.Base: colours["card"],
        role.ToolTipBase: colours["card"],
        role.AlternateBase: colours["window"],
        role.PlaceholderText: colours["muted"],
        role.Highlight: ACCENT,
        role.Accent: ACCENT,
        role.HighlightedText: "white",
        role.Link: colours["link"],
        role.Mid: colours["line"],
    }
    palette = QPalette(QColor(colours["button"]), QColor(colours["window"]))
    for colour_role, colour in colour_of_role.items():
        palette.setColor(colour_role, QColor(colour))
    for text_role in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, text_role, QColor(colours["faint"]))
    return palette


def icon() -> QIcon:
    """Return the program's icon: a rounded square, with the outline of a region on it."""
    pixmap = QPixmap(128, 128)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(ACCENT))
        painter.drawRoundedRect(4, 4, 120, 120, 24, 24)
        painter.setPen(QPen(REGION, 10))
        painter.setBrush(QColor("white"))
        painter.drawRect(36, 36, 56, 56)
    return QIcon(pixmap)
