"""The expected values are those of SciPy 1.17's `betainc` and `stdtrit`."""

import numpy as np
import pytest

from indicators.anomalies.statistics import chance_of_at_most, student_quantile

# Count, expected count, dispersion and chance.
CHANCES = [
    (0, 0, 0.01, 1.0),
    (0, 3, 0.05, 0.061100278940553046),
    (0, 400, 0.0064, 6.853900837313237e-87),
    (-1, 5, 0.1, 0.0),
    (4, 9.5, 0.3, 0.2095033887602565),
    (17.25, 12, 0.02, 0.9239863743169594),
    (2, 0.01, 40, 0.9997436563529613),
    (250, 500, 0.0064, 3.5373944347788695e-11),
    (980, 1000, 0.01, 0.43893908453831093),
    (1500, 1000, 0.01, 0.9999869104714258),
    (90_000, 100_000, 0.0064, 0.10270882403615418),
]


def test_the_chance_of_so_few_orders_is_right_far_into_both_tails():
    *given, chances = np.array(CHANCES).T
    np.testing.assert_allclose(chance_of_at_most(*given), chances, rtol=1e-8)


def test_vast_counts_are_answered_though_rounding_never_lets_them_settle():
    expected = np.geomspace(1e6, 1e9, 2000)
    chances = chance_of_at_most(expected, expected, np.full(len(expected), 0.01))
    np.testing.assert_allclose(chances, 0.5133, atol=1e-3)


@pytest.mark.parametrize(
    ("freedom", "value"),
    [(2, 1.8856180831641272), (3, 1.637744353696209), (7, 1.4149239276505086), (30, 1.3104150253913955)],
)
def test_students_quantile(freedom, value):
    assert student_quantile(freedom, 0.9) == pytest.approx(value, rel=1e-11)
