"""Small programs whose loops may have dependences, through the routes of `routes.py`.

The compiler may spread what it likes, but must give the results of sequential execution.
"""

import random
import re
from pathlib import Path

from harness.programs import routes

_CASE = """subroutine case{seed}(a, b, m, r, n, one, delay)
use routes
{uses}implicit none
integer, intent(in) :: n, one, delay
integer :: a(-3:60), b(-3:60), m(4, 0:31), r, i, j, k, h, last, z(60, 4)
{declarations}
{statements}
{internals}end
"""
_INTERNALS = {
    "hosted": "pure integer function hosted(k); integer, intent(in) :: k; hosted = a(k) + h; end",
    "index_seen": "pure integer function index_seen(); index_seen = i; end",
}
_DECLARED = "table, level, counter"


def _chosen(text, random):
    positions = {}

    def choose(match):
        options = match[2].split(",")
        position = random.randrange(len(options))
        return options[positions.setdefault(match[1], position) if match[1] else position]

    while "<" in text:
        text = re.sub(r"<(k=)?([^<>]*)>", choose, text)
    return text.replace("~", ",")


def _on_device(construct, lines, on_host):
    """The module's variables have a copy on the device, unless the construct stays on the host."""
    name = construct.split()[0]
    opening = f"!$acc {construct}" + " if(.not. apart)" * on_host
    closing = [] if "loop" in construct else [f"!$acc end {name}"]
    return [opening, *lines, *closing, *_fetched(lines, on_host)]


def _fetched(lines, on_host):
    is_used = re.search("table|level", " ".join(lines))
    return [f"!$acc update self({_DECLARED})"] if is_used and not on_host else []


def _loop(random, body, after, on_host, has_scalars):
    control = random.choice(["1, n", "1, n", "1, 24", "one, n, one", "1, n, 2", "n, 1, -1"])
    first = "n + 1 - i" if control.endswith("-1") else "i"
    loop = [f"do i = {control}", *_lagging(body, f"z(i, 1) = lag({first}, delay)"), "end do"]
    construct = "kernels" if has_scalars else random.choice(["kernels", "auto", "parallel"])
    if construct == "parallel" and "hosted" not in " ".join(body):
        return _on_device("parallel loop auto", loop, on_host)
    return _on_device(
        "kernels", ["!$acc loop auto"] * (construct == "auto") + loop + after, on_host
    )


def _concurrent(random, body, header, on_host):
    lag = "z(i, j) = lag(i*j, delay)" if "j" in header else "z(i, 1) = lag(i, delay)"
    loop = [f"do concurrent ({header})", *_lagging(body, lag), "end do"]
    if "last" in header:
        loop.insert(0, f"last = {random.choice(['one', 'n'])}")
    forms = ["plain", "data"] + ["kernels"] * ("last" not in header and not on_host)
    form = random.choice(forms)
    if form == "kernels" and not any("q(i)" in line for line in body):
        return _on_device("kernels", loop, on_host)
    if form == "data":
        inside = _present("a(0) = a(0) + 1", loop)
        loop = ["!$acc data copy(a, b, m) if(concurrent_on_device)", *inside, "!$acc end data"]
    return [*loop, *(f"{line} if(concurrent_on_device)" for line in _fetched(body, on_host))]


def _present(change, lines):
    """After a change that only the device sees, so that the host's copy is stale."""
    return ["!$acc serial if(concurrent_on_device)", change, "!$acc end serial", *lines]


def _statements(random, body, on_host, may_share):
    if may_share and random.random() < 0.5:
        return ["!$omp parallel workshare", *body, "!$omp end parallel workshare"]
    return _on_device("kernels", body, on_host)


def _lagging(body, lag):
    return [line.replace("LAG", lag) for line in body]


# Each list of routes, with the construct that goes around its body.
_KINDS = [
    (routes.ARRAYS, lambda r, body, after: _loop(r, body, after, False, False)),
    (routes.AFFINE * 16, lambda r, body, after: _loop(r, body, after, False, False)),
    (routes.ARRAYS_ON_HOST, lambda r, body, after: _loop(r, body, after, True, False)),
    (routes.SCALARS * 2, lambda r, body, after: _loop(r, body, after, False, True)),
    (routes.SCALARS_ON_HOST, lambda r, body, after: _loop(r, body, after, True, True)),
    (routes.CONCURRENT, lambda r, body, _: _concurrent(r, body, "i = 1:n", False)),
    (routes.CONCURRENT_ON_HOST, lambda r, body, _: _concurrent(r, body, "i = 1:n", True)),
    (
        routes.CONCURRENT_PAIRS * 2,
        lambda r, body, _: _concurrent(r, body, "i = 1:n, j = 1:4", False),
    ),
    (routes.CONCURRENT_ONCE, lambda r, body, _: _concurrent(r, body, "i = 1:last", False)),
    (routes.STATEMENTS, lambda r, body, _: _statements(r, body, False, True)),
    (routes.STATEMENTS_ON_HOST, lambda r, body, _: _statements(r, body, True, True)),
    (routes.CALLS_ON_HOST, lambda r, body, _: _statements(r, body, True, False)),
    (routes.RESULTS, lambda r, body, _: ["!$acc data copy(a)", *body, "!$acc end data"]),
]
_ROUTES = [(route, around) for listed, around in _KINDS for route in listed]
ROUND = len(_ROUTES)  # so many seeds in a row take every route


def program(seed):
    chance, (route, around) = random.Random(seed), _ROUTES[seed % ROUND]
    parts = (_chosen(route, chance) + "||||").split("|")[:5]
    declarations, before, body, after, finally_ = (
        [line.strip() for line in part.split(";") if line.strip()] for part in parts
    )
    lines = [*before, *around(chance, body, after), *finally_]
    text = "\n".join(lines)
    internals = "".join(f"{code}\n" for name, code in _INTERNALS.items() if name in text)
    return _CASE.format(
        seed=seed,
        uses="use iso_c_binding\n" * ("c_loc" in text),
        declarations="\n".join(declarations),
        statements="h = 0\n" * bool(internals) + text,
        internals=internals and f"contains\n{internals}",
    )


def module():
    return Path(__file__).with_name("routes.inc").read_text()


def source(seeds):
    """It needs `module`. It prints a line for each seed, and takes the length of the lag."""
    declarations = "".join(f"external case{seed}\n" for seed in seeds)
    calls = "".join(f"call run({seed}, case{seed})\n" for seed in seeds)
    return "".join(map(program, seeds)) + f"program main\nuse routes\n{declarations}{calls}end\n"
