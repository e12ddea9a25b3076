"""The data that was opened last, with the options that it was read by."""

import json
from contextlib import suppress
from dataclasses import asdict, replace

from PySide6.QtCore import QSettings

from classifiers.io.source import DataSource
from classifiers.io.streams import EXAMPLE_PREFIX

_MOST_KEPT = 10


def settings() -> QSettings:
    """Return the settings that all windows of this user share."""
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "reml-toolbox", "window"
    )


def recent_sources() -> list[DataSource]:
    """Return the data that was opened last, newest first."""
    with suppress(ValueError, TypeError):  # A damaged list is no reason not to start.
        entries = json.loads(str(settings().value("recent", "[]")))
        return [DataSource(**entry) for entry in entries]
    return []


def remember(source: DataSource) -> None:
    """Put a source at the top of the list, unless it is an example."""
    if source.path.startswith(EXAMPLE_PREFIX):
        return
    others = [other for other in recent_sources() if other.path != source.path]
    sources = [replace(source, digest=None), *others]
    entries = [asdict(kept) for kept in sources[:_MOST_KEPT]]
    settings().setValue("recent", json.dumps(entries))


def forget_all() -> None:
    """Empty the list."""
    settings().remove("recent")
