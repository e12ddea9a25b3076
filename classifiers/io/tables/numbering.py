"""Tell serial numbers, counters and timestamps from measurements, by their values alone.

The tests rest on one fact: the gaps between sorted measurements vary at random, about as much as
their mean, while numbers that were handed out are spaced more regularly. The thresholds are rules
of thumb. `tests/io/test_leaks.py` has the columns that they must catch and must spare.

Throughout, `values` is a column's finite numbers in the order of the file, `steps` is
`np.diff(values)`, and `gaps` is `np.diff(np.sort(values))`.
"""

import numpy as np

FEWEST_JUDGED = 20  # Fewer values show no pattern in their spacing.
_NEARLY_ALL = 0.9  # The share of the gaps or steps that must fit a pattern.
_NEARLY_DISTINCT = 0.95  # With this share of different values, a column does not repeat.
_STEP_TOLERANCE = 0.02  # Steps within 2% of each other are equal but for rounding.
_FEWEST_TRIALS = 25  # Fewer steps, each repeated, are more likely the levels of a dose.
_LONG_NUMBER = 10_000
# How many standard errors of `_evenness` are beyond chance. Being in order is evidence too.
_EVEN_IN_ANY_ORDER = 4.5
_EVEN_IN_ORDER = 3.5
# Each range is exclusive.
_UNIX_SECONDS = (9e8, 2.3e9)  # From 1998 to 2042.
_YYYYMMDD = (19_000_000, 21_000_000)  # From 1900 to 2099.
_EXCEL_DAYS = (25_000, 60_000)  # From 1968 to 2064.
_MATLAB_DAYS = (700_000, 760_000)  # From 1916 to 2080.


def is_monotonic(values: np.ndarray) -> bool:
    """Return whether the values never fall, or never rise."""
    steps = np.diff(values)
    return bool((steps >= 0).all() or (steps <= 0).all())


def are_whole(values: np.ndarray) -> bool:
    """Return whether all the values are whole numbers."""
    return not (values % 1).any()


def are_evenly_spaced(gaps: np.ndarray) -> bool:
    """Return whether nearly all the gaps are within a quarter of the median gap."""
    usual_gap = np.median(gaps)
    is_usual = np.abs(gaps - usual_gap) < usual_gap / 4
    return bool(usual_gap > 0 and is_usual.mean() > _NEARLY_ALL)


def are_timestamps(values: np.ndarray, n_distinct: int) -> bool:
    """Return whether the values are dates like 20240131, Unix times, or numbers of days."""
    low = values.min()
    high = values.max()
    for scale in (1, 1e4, 1e6):  # The date may be followed by hhmm, or by hhmmss.
        if _lies_within(low, high, _YYYYMMDD, scale) and are_whole(values):
            month = values // (100 * scale) % 100
            day = values // scale % 100
            return bool(((month >= 1) & (month <= 12) & (day >= 1) & (day <= 31)).all())

    for scale in (1, 1e3, 1e6, 1e9):  # In seconds, milliseconds, microseconds or nanoseconds.
        if _lies_within(low, high, _UNIX_SECONDS, scale):
            within_five_years = high - low < low / 10  # Roughly: a tenth of the time since 1970.
            return is_monotonic(values) or (within_five_years and are_whole(values))

    return n_distinct >= FEWEST_JUDGED and _are_day_numbers(values, low, high)


def _lies_within(low: float, high: float, bounds: tuple[float, float], scale: float) -> bool:
    """Return whether `low` and `high` are both between the bounds, once those are scaled."""
    return bool(bounds[0] * scale < low and high < bounds[1] * scale)


def _are_day_numbers(values: np.ndarray, low: float, high: float) -> bool:
    """Return whether the values are days as Excel or MATLAB count them.

    Those run in order through a narrow band, without the tails that a measurement has.
    """
    starts_as_days = any(first < low < last for first, last in (_EXCEL_DAYS, _MATLAB_DAYS))
    is_narrow = high - low < low / 6
    if not (starts_as_days and is_narrow and is_monotonic(values)):
        return False
    # The middle half of evenly spread values covers 0.5 of their range. With tails it covers less.
    interquartile_range = np.ptp(np.quantile(values, [0.25, 0.75]))
    return bool(interquartile_range > 0.42 * (high - low))


def are_serial_numbers(values: np.ndarray, gaps: np.ndarray, *, leading: bool) -> bool:
    """Return whether whole numbers that are all different were handed out, and not measured.

    `leading` says that they are the first column of a file with no header, where IDs are usual.
    """
    if np.median(gaps) == 1:
        return True
    if len(values) < FEWEST_JUDGED:
        return False
    if _evenness(gaps) > _EVEN_IN_ANY_ORDER:
        return True
    are_long = values.min() > 0 and np.median(values) >= _LONG_NUMBER
    if leading and (are_long or is_monotonic(values)):
        return True
    if not are_long:
        return False
    is_narrow = np.ptp(values) < values.min() / 4
    if is_narrow and is_monotonic(values):
        # A measurement has tails, whose wide gaps would make the gaps vary more than this.
        return bool(gaps.std() < 1.3 * gaps.mean())
    return _come_in_batches(values, gaps)


def _come_in_batches(values: np.ndarray, gaps: np.ndarray) -> bool:
    """Return whether the numbers lie in a few runs that are dense, or share their first digit."""
    one_in_twenty = len(gaps) // 20 + 1
    # The gaps at both ends are dropped, since an outlier makes no batch.
    inner_gaps = np.sort(gaps[one_in_twenty:-one_in_twenty])
    # The widest gaps are taken to lie between runs. They must cover 70% of the range.
    span_of_runs = inner_gaps[:-one_in_twenty].sum()
    if span_of_runs > 0.3 * inner_gaps.sum():
        return False

    exponents = np.floor(np.log10(values))
    if np.ptp(exponents) < 2:  # The numbers are about equally long, so the runs must be dense.
        return bool(span_of_runs < values.min() / 20)
    # IDs of many lengths, such as 8510 and 851509, nearly all start with one of two digits.
    first_digit_counts = np.bincount((values // 10**exponents).astype(int))
    return bool(np.sort(first_digit_counts)[-2:].sum() >= 0.95 * len(values))


def is_counter(values: np.ndarray, gaps: np.ndarray, n_distinct: int) -> bool:
    """Return whether the values climb more steadily than sorted measurements can."""
    if len(values) < FEWEST_JUDGED:
        return False
    if not is_monotonic(values):
        return _is_restarting_counter(values, n_distinct)
    if n_distinct < _NEARLY_DISTINCT * len(values):
        return n_distinct >= _FEWEST_TRIALS and _counts_trials(values, gaps)
    # Even for a uniform quantity, the gaps' standard deviation is about their mean. A counter's is
    # lower by 2.2 standard errors, and by at least 11% however many gaps there are.
    margin = 2.2 / np.sqrt(min(len(gaps), 400))
    is_steady = gaps.std() < (1 - margin) * gaps.mean()
    return bool(is_steady or _evenness(gaps) > _EVEN_IN_ORDER)


def _counts_trials(values: np.ndarray, gaps: np.ndarray) -> bool:
    """Return whether values such as 1, 1, 2, 2, 3, 3 have equal steps and repeat equally often."""
    _, n_repeats = np.unique(values, return_counts=True)
    rises = gaps[gaps > 0]
    is_usual_rise = np.isclose(rises, np.median(rises), rtol=_STEP_TOLERANCE)
    is_usual_repeat = n_repeats == np.median(n_repeats)
    return bool(is_usual_rise.mean() > _NEARLY_ALL and is_usual_repeat.mean() > _NEARLY_ALL)


def _is_restarting_counter(values: np.ndarray, n_distinct: int) -> bool:
    """Return whether the values count in equal steps and start again, as in joined files."""
    steps = np.diff(values)
    usual_step = np.median(steps)
    if usual_step == 0:
        return False
    is_usual = np.isclose(steps, usual_step, rtol=_STEP_TOLERANCE, atol=0)
    # An hour or a day of the month is a feature. It has at most 31 values, or starts six times.
    restarts_seldom = n_distinct > max(31, len(values) / 6)
    return bool(is_usual.mean() > _NEARLY_ALL and restarts_seldom)


def _evenness(gaps: np.ndarray) -> float:
    """Return by how many standard errors neighbouring gaps are more alike than chance makes them.

    For measurements, the smaller gap's share of a pair is uniform from 0 to 1/2, so its mean is
    1/4 and its variance 1/48.
    """
    pair_sums = gaps[:-1] + gaps[1:]
    shares = np.minimum(gaps[:-1], gaps[1:]) / np.where(pair_sums > 0, pair_sums, 1)
    n_pairs = min(len(shares), 1000)  # Rounding adds a bias that no number of pairs removes.
    standard_error = np.sqrt(1 / 48 / n_pairs)
    return float((shares.mean() - 0.25) / standard_error)
