"""The test for integer solutions agrees with trying every point of a small box."""

from itertools import product

from hypothesis import example, given, settings
from hypothesis import strategies as st

from ftn.support.constraints import may_hold
from ftn.support.linear import Linear

UNKNOWNS, REACH = "xyz", 4
BOX = [Linear(REACH, {unknown: sign}) for unknown in UNKNOWNS for sign in (1, -1)]


def form(constant, *coefficients):
    return Linear(constant, {x: n for x, n in zip(UNKNOWNS, coefficients, strict=True) if n})


def value(linear, point):
    return linear.constant + sum(n * point[UNKNOWNS.index(x)] for x, n in linear.terms.items())


forms = st.builds(form, st.integers(-9, 9), *[st.integers(-4, 4)] * len(UNKNOWNS))


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.lists(forms, max_size=2), st.lists(forms, max_size=4))
@example([], [form(-27, 11, 13, 0), form(45, -11, -13, 0), form(10, 7, -9, 0), form(4, -7, 9, 0)])
def test_agrees_with_enumeration(zero, nonnegative):
    expected = any(
        all(value(each, point) == 0 for each in zero)
        and all(value(each, point) >= 0 for each in nonnegative)
        for point in product(range(-REACH, REACH + 1), repeat=len(UNKNOWNS))
    )
    assert may_hold(zero, nonnegative + BOX) == expected
