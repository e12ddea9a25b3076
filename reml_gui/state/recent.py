"""The data that was opened last, with the options that it was read by."""

import json
from contextlib import suppress
from dataclasses import asdict, replace

from PySide6.QtCore import QSettings

from classifiers.io.source import EXAMPLE, DataSource

_KEPT = 10


def settings() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "reml-toolbox", "window"
    )


def recent_sources() -> list[DataSource]:
    """Newest first."""
    with suppress(ValueError, TypeError):  # A damaged list is no reason not to start.
        return [DataSource(**entry) for entry in json.loads(str(settings().value("recent", "[]")))]
    return []


def remember(source: DataSource) -> None:
    if not source.path.startswith(EXAMPLE):
        source = replace(source, digest=None)
        others = [other for other in recent_sources() if other.path != source.path]
        settings().setValue("recent", json.dumps(list(map(asdict, [source, *others][:_KEPT]))))


def forget_all() -> None:
    settings().remove("recent")
