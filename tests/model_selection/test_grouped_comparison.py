"""A comparison counts a group of samples as one piece of evidence."""

import numpy as np
import pytest
from scipy import stats

from classifiers.model_selection.comparison import Comparison, Standing


def test_runs_on_grouped_samples_are_compared_by_a_t_test_over_the_groups():
    groups = np.arange(12).repeat(50)
    first_by_group = np.arange(12) >= 1  # Each run gets a whole group right, or wrong.
    second_by_group = np.arange(12) < 9

    def standing(name, hits_by_group):
        hits = hits_by_group[groups]
        folds = np.zeros(len(groups), int)
        return Standing(name, hits.mean(), (0, 1), hits.mean(), 1, np.zeros(2), hits, folds, groups)

    standings = [standing("First", first_by_group), standing("Second", second_by_group)]
    comparison = Comparison.of(standings, {})
    oracle = stats.ttest_rel(first_by_group.astype(float), second_by_group.astype(float))
    # The one imagined disagreement, which the test adds, accounts for the tolerance.
    assert comparison.p_values[0, 1] == pytest.approx(oracle.pvalue, rel=1e-3)
    assert "No significant difference" in comparison.headline()
