"""The manual's pages, shown from the installed files."""

import re
from pathlib import Path

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QTextBlock, QTextCursor, QTextTable
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from reml_gui.widgets.controls import row

PAGES = {
    "tutorial.md": "Tutorial",
    "window.md": "The window",
    "data.md": "Data",
    "photographs.md": "Photographs",
    "leaks.md": "Leaks",
    "regions.md": "Regions",
    "classifiers.md": "Classifiers",
    "parameters.md": "Parameters",
    "results.md": "Results",
    "new-samples.md": "New samples",
    "files.md": "Models and studies",
    "from-matlab.md": "From MATLAB",
    "large-work.md": "GPUs and clusters",
    "command.md": "The command",
    "python.md": "Python",
    "limits.md": "Limits",
    "install.md": "Installing",
    "benchmarks.md": "Benchmarks",
    "speed.md": "Speed",
    "architecture.md": "Architecture",
    "credits.md": "Credits",
}
_WINDOW_SIZE = (960, 580)  # In pixels, as are the sizes below.
_IMAGE_WIDTH = 720
_CONTENTS_PADDING = 24
_PAGE_MARGIN = 14
_CELL_PADDING = 5
_SPACE_ABOVE_HEADING = 18
_SPACE_BELOW_HEADING = 6


def anchor_of(heading: str) -> str:
    """Return the name by which links point at a heading: "Did it help?" gives "did-it-help"."""
    without_punctuation = re.sub(r"[^\w -]", "", heading)
    return without_punctuation.lower().replace(" ", "-")


def _manual_folder() -> Path:
    """Return the folder of the pages: inside the package in a wheel, and beside it in a clone."""
    package = Path(__file__).parents[1]
    installed = package / "manual"
    return installed if installed.is_dir() else package.parent / "docs"


class ManualWindow(QDialog):
    """This window shows the list of the manual's pages beside the chosen page."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("REML Toolbox manual")
        self.folder = _manual_folder()
        self.page = ""  # The file name of the page that is shown.

        self.contents = QListWidget()
        self.contents.setAccessibleName("Pages")
        self.contents.addItems(list(PAGES.values()))
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + _CONTENTS_PADDING)
        self.contents.currentRowChanged.connect(self._load_page)

        self.browser = QTextBrowser(openLinks=False)
        self.browser.setAccessibleName("Manual")
        self.browser.setSearchPaths([str(self.folder)])
        self.browser.document().setDocumentMargin(_PAGE_MARGIN)
        self.browser.anchorClicked.connect(self._follow_link)

        self.setLayout(row(self.contents, self.browser))
        self.resize(*_WINDOW_SIZE)

    def show_page(self, address: str) -> None:
        """Come to the front, and show "page.md", "page.md#heading" or this page's "#heading"."""
        page, _, anchor = address.partition("#")
        self.show()
        self.raise_()
        self.activateWindow()
        self.contents.setCurrentRow(list(PAGES).index(page or self.page))
        self.browser.verticalScrollBar().setValue(self._top_of_heading(anchor))

    def _top_of_heading(self, anchor: str) -> int:
        """Return how many pixels down the page a heading is, or 0 if there is no such heading."""
        layout = self.browser.document().documentLayout()
        layout.documentSize()  # This lays out the whole page, so the scroll bar reaches the end.
        for block in self._blocks():
            if block.blockFormat().headingLevel() and anchor_of(block.text()) == anchor:
                return round(layout.blockBoundingRect(block).top())
        return 0

    def _follow_link(self, link: QUrl) -> None:
        """Open a web address in the user's browser, and a page of the manual here."""
        if link.scheme():
            QDesktopServices.openUrl(link)
        else:
            self.show_page(link.toString())

    def _load_page(self, index: int) -> None:
        """Read and show the page at this index of the contents."""
        self.page = list(PAGES)[index]
        markdown = (self.folder / self.page).read_text("utf-8")
        markdown = re.sub(r"<!--.*?-->", "", markdown)
        # Qt would show the backslash of an escaped bar in a table, so a look-alike replaces both.
        markdown = markdown.replace("\\|", "\N{DIVIDES}")
        self.browser.setMarkdown(markdown)
        self._style_tables()
        for block in self._blocks():
            _space_heading(block)
            _scale_image(block)

    def _style_tables(self) -> None:
        """Give the page's tables padding, and borders in the theme's colour."""
        for frame in self.browser.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table_format = frame.format()
                table_format.setCellPadding(_CELL_PADDING)
                table_format.setBorderBrush(self.palette().mid())
                frame.setFormat(table_format)

    def _blocks(self) -> list[QTextBlock]:
        """Return the page's paragraphs, headings included."""
        document = self.browser.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]


def _space_heading(block: QTextBlock) -> None:
    """Put space around the block, if it is a heading other than the page's title."""
    block_format = block.blockFormat()
    if block_format.headingLevel() > 1:
        block_format.setTopMargin(_SPACE_ABOVE_HEADING)
        block_format.setBottomMargin(_SPACE_BELOW_HEADING)
        QTextCursor(block).setBlockFormat(block_format)


def _scale_image(block: QTextBlock) -> None:
    """Fit the image that the block starts with, if there is one, to the page."""
    cursor = QTextCursor(block)
    # Qt holds an image as one character, so select the first.
    cursor.movePosition(cursor.MoveOperation.NextCharacter, cursor.MoveMode.KeepAnchor)
    if cursor.charFormat().isImageFormat():
        image_format = cursor.charFormat().toImageFormat()
        image_format.setWidth(_IMAGE_WIDTH)
        cursor.setCharFormat(image_format)
