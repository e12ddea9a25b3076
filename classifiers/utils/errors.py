"""The errors and notices that users can act on."""

from collections.abc import Iterable
from typing import Literal, Self

Topic = Literal["data", "region", "parameters", "train", "results"]


def flag(name: str) -> str:
    """Return an option's name as the command spells it, such as --labels-file."""
    return "--" + name.replace("_", "-")


class Message(str):
    """A message is a text for the user, with what the program knows of it as fields.

    As a string, it ends with the command's option for the remedy. The window shows `text` instead,
    and says where its own control for `option` is.

    Attributes
    ----------
    text : str
        The message without the command's option.
    option : str or None
        The option that the remedy uses, by its name in Python, such as "image_shape".
    usage : str or None
        How that is typed for the command, such as "--image-shape HxW".
    undoes : bool
        Whether the option undoes what the message reports, which is then no fault.
    inflates_score : bool
        Whether what it reports makes a test score too good. Results repeat such notices.
    """

    text: str
    option: str | None
    usage: str | None
    undoes: bool
    inflates_score: bool

    def __new__(
        cls,
        text: str,
        option: str | None = None,
        usage: str | None = None,
        undoes: bool = False,
        inflates_score: bool = False,
    ) -> Self:
        if option is None:
            whole = text
        else:
            usage = usage or flag(option)
            if undoes:
                whole = f"{text} To undo that, give {usage}."
            else:
                whole = f"{text.removesuffix('.')} ({usage})."
        message = super().__new__(cls, whole)
        message.text = text
        message.option = option
        message.usage = usage
        message.undoes = undoes
        message.inflates_score = inflates_score
        return message

    @classmethod
    def of(cls, text: str) -> "Message":
        """Return a message as it is, and a plain string as a message with no fields set."""
        return text if isinstance(text, Message) else cls(text)

    def after(self, prefix: str) -> "Message":
        """Return this message with a prefix, and the same fields."""
        return Message(
            prefix + self.text, self.option, self.usage, self.undoes, self.inflates_score
        )


class InputError(ValueError):
    """This error reports bad input. Its message gives the cause, the numbers and the remedy.

    Parameters
    ----------
    message : str
        What is wrong, and what to do.
    topic : {"data", "region", "parameters", "train", "results"}, default="data"
        The part of the work that it concerns, which is where the window shows it.
    option : str, optional
        The option that the remedy uses, by its name in Python.
    usage : str, optional
        How that option is typed for the command. By default, its bare flag.

    Attributes
    ----------
    message : Message
        The text, with and without the command's option.
    topic : str
        As given.
    option : str or None
        As given.

    Examples
    --------
    >>> from classifiers import InputError, Split
    >>> try:
    ...     Split(final=True)
    ... except InputError as error:
    ...     print(error.option)
    seal
    """

    def __init__(
        self,
        message: str,
        topic: Topic = "data",
        option: str | None = None,
        usage: str | None = None,
    ) -> None:
        self.message = Message(message, option, usage)
        self.topic = topic
        self.option = option
        super().__init__(str(self.message))


class Notice(UserWarning):
    """This warning says something that the user should know of a fit. A result lists these."""


def listing(names: Iterable[object], most: int = 8) -> str:
    """Quote the first few names for a message, and count the rest."""
    quoted = [f"'{name}'" for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as '1 row' or '2 rows'."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
