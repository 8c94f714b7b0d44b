"""Random guarded arithmetic raises flags, traps and rounds as it does unoptimized."""

from harness.guarded_arithmetic import DRIVER, ENVIRONMENT, USUAL_FLAGS, is_careless, source

BATCH = 100
REFERENCE = "-O0 -frounding-math"
# These may raise fewer flags than the reference, and at other times.
GUARDED = [
    "-O2",
    "-O2 -march=native -ffp-contract=off",
    "-O3 -march=native -ffp-contract=off -DIEEE",
]
TRAPPING = "-O3 -march=native -ffpe-trap=invalid,zero,overflow"
ROUNDING = "-O3 -march=native -frounding-math"


def pytest_generate_tests(metafunc):
    first, count = metafunc.config.getoption("seeds")
    starts = range(first, first + count, BATCH)
    metafunc.parametrize("seeds", [range(start, start + BATCH) for start in starts], ids=str)


def _build(pyflang, flags):
    pyflang.succeed(*flags.split(), "-fverify-ir", "cases.F90", "driver.o", "environment.o")


def _run(pyflang, mode):
    """By seed: the flags raised, a hash of when they were, and a hash of the results."""
    result = pyflang.run("./a.out", mode)
    rows = [list(map(int, line.split())) for line in result.stdout.splitlines()]
    assert result.returncode == 0, f"{mode}: stopped after {rows[-1:]}\n{result.stderr}"
    return {seed: tuple(rest) for seed, *rest in rows}


def _differences(what, found, expected):
    return [
        f"{what}: seed {s}: {found[s]}, not {expected[s]}" for s in found if found[s] != expected[s]
    ]


def test_flags_traps_and_rounding(pyflang, seeds):
    pyflang.write("driver.f90", DRIVER)
    pyflang.write("environment.c", ENVIRONMENT)
    pyflang.write("cases.F90", source(seeds))
    pyflang.succeed("-c", "-O0", "driver.f90", "environment.c")
    _build(pyflang, REFERENCE)
    expected, rounded = _run(pyflang, "plain"), _run(pyflang, "rounding")
    assert list(expected) == list(seeds)
    faults = [
        f"{REFERENCE}: seed {seed} raised {flags}"
        for seed, (flags, _, _) in [*expected.items(), *rounded.items()]
        if flags & USUAL_FLAGS and not is_careless(seed)
    ]
    for flags in GUARDED:
        _build(pyflang, flags)
        for seed, (raised, _, results) in _run(pyflang, "plain").items():
            if raised & ~expected[seed][0] or results != expected[seed][2]:
                faults.append(f"{flags}: seed {seed}: {raised}, {results}, not {expected[seed]}")
    _build(pyflang, ROUNDING)
    faults += _differences(ROUNDING, _run(pyflang, "rounding"), rounded)
    _build(pyflang, TRAPPING)
    faults += _differences(TRAPPING, _run(pyflang, "plain"), expected)
    assert not faults, "\n".join(faults)
    assert _run(pyflang, "halting") == expected
