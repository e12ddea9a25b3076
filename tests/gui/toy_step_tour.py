"""A toy step in Python, the command and the window. `test_new_step.py` runs this file."""

import shlex

import numpy as np
from sklearn.utils.estimator_checks import check_estimator
from toy_step import STEPS, ClipStep

import classifiers as c

JOB = c.Job("example:wine", "fisher", clip={"tail": 0.25, "ends": "upper"}, pca=4)


def test_it_runs_before_the_classifier_and_its_script_gives_the_same_job():
    check_estimator(ClipStep())
    fitted = c.fit(JOB)
    training_rows = fitted.training_set()[0].take(slice(None))
    components = fitted.pipeline.steps["pca"].transform(training_rows)
    step = fitted.pipeline.steps["clip"]
    np.testing.assert_allclose(step.high_, np.quantile(components, 0.75, 0))
    inputs = fitted.pipeline.transform(fitted.training_set()[0]).take(slice(None))
    np.testing.assert_allclose(inputs, np.minimum(components, step.high_))

    script = {}
    exec(c.as_python(JOB), script)
    assert script["job"] == JOB
    assert c.Job.from_json(JOB.to_json()) == JOB


def test_it_gets_an_option_and_is_saved(reml):
    words = shlex.split(c.as_command(JOB))[1:]
    assert "--clip" in words
    trained = reml(" ".join(words) + " --save toy.reml --json")
    assert trained["clip"] == {"tail": 0.25, "ends": "upper"}
    data = c.load("example:wine")
    expected = c.Model.of(c.fit(JOB)).predict_proba(data.X)
    np.testing.assert_array_equal(c.load_model("toy.reml").predict_proba(data.X), expected)
    assert "a number from 0 to 0.5" in reml("train example:wine --model fisher --clip 2", 2)


def test_it_gets_a_form(user):
    controller = user.controller
    controller.open(c.DataSource("example:wine"))
    user.settle()
    # The worker that sends the declarations has not imported the toy, as it would a real step.
    controller.study.settings.forms.steps["clip"] = STEPS["clip"].parameters()
    user.pick_model("fisher")
    fields = user.window.parameters.steps["clip"]
    assert fields.form.isHidden()
    user.click(fields.switch)
    user.type(fields.form.fields["tail"], "0.25")
    user.choose(fields.form.fields["ends"], "upper")
    assert controller.study.job().steps == {"clip": JOB.steps["clip"]}
