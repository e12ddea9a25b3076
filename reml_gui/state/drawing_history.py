"""The undo history of one data set's regions."""

from PySide6.QtCore import QObject
from PySide6.QtGui import QUndoCommand, QUndoStack

from classifiers.storage.study_state import Drawing

_EDIT_ID = 1  # Qt offers to merge two commands only if they have the same ID.


class Gesture:
    """A gesture stands for one thing that the user does, such as holding down an arrow key.

    Edits in a row that pass the same instance are undone together.
    """


class DrawingHistory(QUndoStack):
    """This stack holds the edits of a drawing. `drawing` is what they have led to so far."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.drawing: Drawing | None = None  # None stands for the classifier's default regions.

    def record(self, drawing: Drawing | None, gesture: Gesture | None = None) -> None:
        """Go on to this drawing, in a step that can be undone, unless nothing has changed."""
        if drawing != self.drawing:
            self.push(_Edit(self, drawing, gesture))


class _Edit(QUndoCommand):
    """An edit replaces its history's drawing. Drawings never change, so it can keep both."""

    def __init__(
        self, history: DrawingHistory, drawing: Drawing | None, gesture: Gesture | None
    ) -> None:
        super().__init__()
        self._history = history
        self._before = history.drawing
        self._after = drawing
        self._gesture = gesture

    def redo(self) -> None:
        self._history.drawing = self._after

    def undo(self) -> None:
        self._history.drawing = self._before

    def id(self) -> int:
        return _EDIT_ID

    def mergeWith(self, later: QUndoCommand) -> bool:
        """Take in the next edit if it belongs to the same gesture, and return whether it did."""
        assert isinstance(later, _Edit)
        if self._gesture is None or later._gesture is not self._gesture:
            return False
        self._after = later._after
        self.setObsolete(self._after == self._before)  # Qt drops a step that changes nothing.
        return True
