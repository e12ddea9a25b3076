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
_IMAGE_WIDTH = 720


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")


class ManualWindow(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent, Qt.WindowType.Window)
        self.setWindowTitle("REML Toolbox manual")
        # A wheel has the pages inside the package, and a clone has them beside it.
        self.folder = Path(__file__).parents[1] / "manual"
        if not self.folder.is_dir():
            self.folder = Path(__file__).parents[2] / "docs"
        self.page = ""
        self.contents, self.browser = QListWidget(), QTextBrowser(openLinks=False)
        self.contents.setAccessibleName("Pages")
        self.contents.addItems(list(PAGES.values()))
        self.contents.setSpacing(2)
        self.contents.setFixedWidth(self.contents.sizeHintForColumn(0) + 24)
        self.browser.setAccessibleName("Manual")
        self.browser.setSearchPaths([str(self.folder)])
        self.browser.document().setDocumentMargin(14)
        self.setLayout(row(self.contents, self.browser))
        self.resize(960, 580)
        self.contents.currentRowChanged.connect(lambda place: self._load(list(PAGES)[place]))
        self.browser.anchorClicked.connect(self._follow)

    def show_page(self, address: str) -> None:
        """A page's file, with "#heading" if that is to be at the top."""
        page, _, anchor = address.partition("#")
        self.show()
        self.raise_()
        self.activateWindow()
        self.contents.setCurrentRow(list(PAGES).index(page or self.page))
        headings = (block for block in self._blocks() if block.blockFormat().headingLevel())
        found = next((block for block in headings if anchor_of(block.text()) == anchor), None)
        layout = self.browser.document().documentLayout()
        layout.documentSize()  # Lays all of it out, so that the scroll bar reaches the end.
        top = layout.blockBoundingRect(found).top() if found else 0
        self.browser.verticalScrollBar().setValue(round(top))

    def _follow(self, link: QUrl) -> None:
        if link.scheme():
            QDesktopServices.openUrl(link)
        else:
            self.show_page(link.toString())

    def _load(self, page: str) -> None:
        self.page = page
        text = re.sub(r"<!--.*?-->", "", (self.folder / page).read_text("utf-8"))
        self.browser.setMarkdown(text.replace("\\|", "\N{DIVIDES}"))  # Qt keeps a table's escapes.
        for frame in self.browser.document().rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                table = frame.format()
                table.setCellPadding(5)
                table.setBorderBrush(self.palette().mid())
                frame.setFormat(table)
        for block in self._blocks():
            cursor, look = QTextCursor(block), block.blockFormat()
            if look.headingLevel() > 1:
                look.setTopMargin(18)
                look.setBottomMargin(6)
                cursor.setBlockFormat(look)
            cursor.movePosition(cursor.MoveOperation.NextCharacter, cursor.MoveMode.KeepAnchor)
            if cursor.charFormat().isImageFormat():
                image = cursor.charFormat().toImageFormat()
                image.setWidth(_IMAGE_WIDTH)
                cursor.setCharFormat(image)

    def _blocks(self) -> list[QTextBlock]:
        document = self.browser.document()
        return [document.findBlockByNumber(number) for number in range(document.blockCount())]
