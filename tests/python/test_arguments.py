import array
import inspect
import pydoc
from fractions import Fraction

import numpy as np
import pytest

import pyflang


@pytest.fixture(scope="module")
def lib(inputs):
    return pyflang.load(inputs / "arguments.f90", "-O1 -fverify-ir")


@pytest.fixture
def m(lib):
    return lib.numbers


def test_scalars_keywords_and_results(m):
    assert (m.add(1), m.add(1.5, b=2), m.add(B=np.float32(2), a=1), m.add(1, None)) == (
        1,
        3.5,
        3,
        1,
    )
    assert m.divide(17, np.int16(5)) == (3, 2)
    assert m.bump(3) == 4
    assert m.conjugate(1 + 2j) == 1 - 2j
    assert [m.pick(n) for n in (0, 2)] == [0, 2]
    assert m.lambda_(in_=1) == m.LAMBDA(1) == 2
    assert m.step() == 42
    assert m.wide(2**60) == 2**120
    assert abs(m.third(1) - Fraction(1, 3)) < Fraction(1, 10**33)
    assert m.third(-0.75) == -0.25


def test_an_array_of_rank_zero_is_a_variable(m):
    n, x = np.array(3, np.int8), np.array(0.0)
    assert m.bump(n) == n == 4
    m.old_style(np.arange(6.0).reshape(2, 3), 2, x)
    assert x == 1


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda m: m.add(), TypeError, r"add\(a, b=None\) needs the argument 'a'"),
        (lambda m: m.add(1, a=1), TypeError, "'a' twice"),
        (lambda m: m.add(1, c=1), TypeError, "no argument 'c'"),
        (lambda m: m.divide(1, 2, 3), TypeError, "it returns quotient, remainder"),
        (lambda m: m.add("1"), TypeError, r"real\(8\), not str"),
        (lambda m: m.add(None), TypeError, "not None"),
        (lambda m: m.add(1j), TypeError, "not complex"),
        (lambda m: m.add([1.0]), TypeError, "rank 0, but has rank 1"),
        (lambda m: m.divide(1.5, 1), TypeError, "not float"),
        (lambda m: m.divide(True, 1), TypeError, "not bool"),
        (lambda m: m.bump(128), OverflowError, r"range of integer\(1\)"),
        (lambda m: m.divide(2**70, 1), OverflowError, "range"),
        (lambda m: m.scale(np.ones((2, 2), "f4"), 2), TypeError, "float64.*not float32"),
        (lambda m: m.scale(np.ones((2, 2), ">f8"), 2), TypeError, "not >f8"),
        (lambda m: m.scale([[1.0]], 2), TypeError, "may be written.*not list"),
        (lambda m: m.scale(np.ones(2), 2), TypeError, "rank 2, but has rank 1"),
        (lambda m: m.scale(np.broadcast_to(1.0, (2, 2)), 2), ValueError, "read-only"),
        (lambda m: m.total(4, [1, 2, 3]), ValueError, r"shape \(4,\), but has shape \(3,\)"),
        (lambda m: m.fill(2, 3, np.zeros((3, 2), "i4")), ValueError, r"\(2, 3\).*\(3, 2\)"),
        (lambda m: m.old_style(np.ones((3, 2)), 2, 0), ValueError, r"\(2, \*\).*\(3, 2\)"),
        (lambda m: m.fill(2**31 - 1, 2**31 - 1), pyflang.FortranError, "allocate"),
        (lambda m: m.which(1j), TypeError, r"no which\(\) takes \(complex\)"),
        (lambda m: m.which_int, AttributeError, "no public 'which_int'"),
    ],
)
def test_wrong_arguments(m, call, error, message):
    with pytest.raises(error, match=message):
        call(m)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("section", [np.s_[:, :], np.s_[::2, 1:], np.s_[::-1, ::-3]])
def test_strided_arrays_pass_in_place(m, order, section):
    whole = np.arange(24.0).reshape(4, 6).copy(order)
    expected = whole.copy()
    expected[section] *= 2
    expected[section][0, -1] = -1
    assert m.scale(whole[section], 2) == whole[section].ctypes.data
    assert (whole == expected).all()


def test_layouts_that_the_dummy_cannot_take_are_copied_back(m):
    rows = np.zeros((2, 3), np.int32)
    assert m.fill(2, 3, rows) is None
    assert rows.tolist() == m.fill(2, 3).tolist() == [[10, 11, 12], [20, 21, 22]]
    unaligned = np.ones((2, 2), [("tag", "i1"), ("x", "f8")])
    m.scale(unaligned["x"], 3)
    assert unaligned["x"].tolist() == [[3, -1], [3, 3]] and (unaligned["tag"] == 1).all()
    mask = np.ones(3, bool)
    m.set_mask(mask)
    assert mask.tolist() == [True, False, True]


def test_what_is_only_read_is_converted(m):
    assert m.total(3, [1, 2, 3]) == m.total(3, np.arange(1, 5)) == 6
    assert m.total(2, array.array("f", [1, 2])) == 3
    assert m.total(0, []) == 0
    assert [m.rank_of(x) for x in (1, [1], np.ones((2, 2)))] == [0, 1, 2]


def test_arrays_are_returned(m):
    assert [m.ramp(n).sum() for n in (0, 3, 100)] == [0, 6, 5050]
    assert m.evens(2).tolist() == [2, 4] and m.evens(0) is None
    assert m.grow(m.grow(None)).tolist() == [0, 1]


def test_an_allocatable_goes_back_with_its_bounds(m):
    made, _ = m.from_zero(None)
    assert (m.from_zero(made)[1], m.from_zero(made[1:])[1]) == (0, 1)


def test_generics(m):
    values = [1, 2**40, np.int64(1), 1.0, np.float32(1), [1, 2], np.ones(2), "a"]
    assert [m.which(value) for value in values] == [4, 8, 8, 80, 40, 81, 81, 1]
    assert [m.kind_of(x) for x in (1, 1.0, "text", 1j)] == ["integer", "double", "text", "other"]


def test_elemental_procedures_broadcast(m):
    x = np.arange(6.0).reshape(2, 3)
    assert m.twice(2) == 4
    assert (m.twice(x) == 2 * x).all() and (m.twice(x.T, 1) == 2 * x.T + 1).all()
    assert (m.twice(x, [1, 2, 3]) == 2 * x + [1, 2, 3]).all()
    carry = np.zeros((2, 3))
    whole, same = m.split(x + 0.5, carry)
    assert (whole == x).all() and same is carry and (carry == 0.5).all()
    with pytest.raises(ValueError, match="is written"):
        m.split(x, 0.0)


def test_variables_and_constants(lib, m):
    assert (m.limit, m.primes.tolist(), lib.texts.limit, lib.texts.plus(1, 2)) == (
        7,
        [2, 3, 5],
        7,
        3,
    )
    m.Counter = 10
    assert m.lambda_(1) == 11
    m.counter = 1
    for name in ("limit", "locked", "add", "misspelt"):
        with pytest.raises(AttributeError):
            setattr(m, name, 1)
    assert not m.locked.flags.writeable and not m.primes.flags.writeable
    m.window[1] = False
    assert m.count_true() == 2 and m.window.dtype == bool
    m.names[0] = "1"
    assert list(m.names) == ["1", "two"]


def test_a_view_outlives_its_allocation(m):
    m.store(4)
    whole, corner = m.table, m.corner()
    corner[0, 0] = 0
    assert corner.shape == (3, 2) and whole[1, 1] == 0
    del whole
    m.store(0)
    assert m.table is None
    others = [m.ramp(16) for _ in range(50)]
    assert corner.tolist() == [[0, 4], [4, 4], [4, 4]] and all(x.sum() == 136 for x in others)
    m.table = [[1, 2]]
    m.table = 5
    assert m.table.tolist() == [[5, 5]]


def test_strings(lib):
    texts = lib.texts
    assert texts.greet("Zoë") == "hello Zoë " and texts.greet("") == "hello  "
    assert texts.shout("hey") == ("hey!", "hey", "he")
    assert texts.joined(["a", "bcd", "e"]) == "a  bcde"
    assert texts.letters().tolist() == ["a", "bc"]
    words = np.array(["a", "bc"], "S3")
    texts.label(words)
    assert words.tolist() == [b"a .", b"bc."]
    with pytest.raises(ValueError, match="length 6, but the text has length 7"):
        texts.shout("toolong")
    with pytest.raises(TypeError, match="may be written"):
        texts.label(["abc"])


def test_external_procedures_and_common_blocks(lib):
    lib.outside(2.5)
    assert (lib.state.level, lib.state.history[0]) == (1, 2.5)
    lib.reset()
    assert lib.state.level == 0


def test_help_shows_signatures_and_comments(m):
    assert str(inspect.signature(m.add)) == "(a, b=None)"
    text = pydoc.render_doc(m, renderer=pydoc.plaintext)
    for part in (
        "Numbers, arrays and strings.",
        "Adds two numbers.",
        'The first, which may be "anything"!',
        "counter  ! How often it was called.",
        "integer(4), intent(out) :: a(m, 0:n-1)",
        "Returns quotient, remainder.",
    ):
        assert part in text
