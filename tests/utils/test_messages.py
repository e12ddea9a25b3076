"""Errors and notices carry their option as a field, also from one process to another."""

import pickle
from dataclasses import dataclass
from typing import Annotated

import pytest

from classifiers import InputError, Job, load, run
from classifiers.utils.docstrings import document_parameters
from classifiers.utils.errors import Message
from classifiers.utils.parameters import Param


def test_an_error_keeps_its_option_through_a_pipe():
    with pytest.raises(InputError) as refusal:
        run(Job("example:iris", "cnn"))
    error = pickle.loads(pickle.dumps(refusal.value))
    assert (error.topic, error.option) == ("parameters", "image_shape")
    assert str(error).endswith("give the image size (--image-shape HxW).")
    assert error.message.text.endswith("give the image size.")


def test_a_notice_keeps_its_fields_through_a_pipe_and_a_prefix():
    notice = Message("Left out 'id'.", "keep", "--keep NAME", undoes=True)
    notice = pickle.loads(pickle.dumps(notice)).after("Test set: ")
    assert notice == "Test set: Left out 'id'. To undo that, give --keep NAME."
    assert (notice.text, notice.option) == ("Test set: Left out 'id'.", "keep")


def test_a_users_own_words_do_not_make_a_notice_a_caveat(tmp_path):
    rows = [f"{n % 7}.5,1,{'ab'[n % 2]}" for n in range(40)]
    (tmp_path / "d.csv").write_text("\n".join(["x,flatters,label", *rows]))
    data = load(tmp_path / "d.csv").with_notices("Left out 'flatters'.")
    data = data.with_notices(Message("Copies are on both sides.", inflates_score=True))
    assert run(Job("", "naive-bayes"), data).caveats == ("Copies are on both sides.",)


def test_declared_parameters_join_the_written_ones_in_a_docstring():
    @document_parameters
    @dataclass
    class Example:
        """Summary.

        Parameters
        ----------
        shape : tuple
            Written here.

        Attributes
        ----------
        """

        size: Annotated[int, Param("Size", "Declared once.", bounds=(1, 9))] = 3

    expected = (
        "here.\nsize : a whole number from 1 to 9, default=3\n    Declared once.\n\nAttributes"
    )
    assert expected in Example.__doc__


def test_an_error_that_quotes_notices_takes_over_their_option(tmp_path):
    rows = [f"{n},{'ab'[n % 2]}" for n in range(40)]
    (tmp_path / "d.csv").write_text("\n".join(["id,label", *rows]))
    with pytest.raises(InputError, match="Left out 'id'") as refusal:
        load(tmp_path / "d.csv")
    assert refusal.value.option == "keep"
    assert "--" not in refusal.value.message.text
