"""Damaged data and formats give an IOSTAT= value, and never trouble the sanitizers."""

import random

import pytest

from ftn.semantics.io.formats import FormatError, data_descriptors

CASES = 2000
SAMPLES = {
    "list": "1.5d3, (1, -inf) .true. 2*7 'a''b', 1* 3 \"\xce\xbb\" 0x1.8p3 nan(1) /",
    "namelist": "&g pairs(1)=2*1,'ab' pairs(2)%s(1:2)='c' z=(1,2) l=t grid(:,2:0:-1)=6*1 r8=1e5 /",
    "format": "   1.5e+02  -12abc 3.25 .T. 17 0x1p2",
}
FORMATS = [
    "(1p,e10.2e2,bz,i5.2,a3,t20,rd,f5.1,l4,2(g8.2,:,tl3),'it''s',3habc)",
    "(*(g0,1x))",
    "(en12.3,z4,a,dc,ex0.0,sp,l2,/,2es9.1,dt'x'(1,2),$)",
]
NOISE = [*"0123456789*,;/()=%:'\"&$!+-. \tepdxt\xff\xc3\0", "99999999999999999999", "e-9999"]


def damaged(rng, text):
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(text) + 1)
        other = rng.randrange(len(text) + 1)
        insertion = rng.choice(["", rng.choice(NOISE), text[other : other + rng.randint(1, 6)]])
        text = text[:start] + insertion + text[start + rng.choice([0, 1, 1, 3, 99]) :]
    return text


@pytest.mark.parametrize("reader", SAMPLES)
def test_readers_survive(converse, reader):
    rng = random.Random(reader)
    requests = [
        (reader, 0, damaged(rng, rng.choice(FORMATS)), damaged(rng, SAMPLES[reader]))
        for _ in range(CASES)
    ]
    statuses = set(map(int, converse(requests)))
    assert {0, 5010} <= statuses <= {0, -1, -2, 5006, 5010, 5011}


def is_valid(format):
    try:
        data_descriptors(format)
    except FormatError:
        return False
    return True


def test_compiler_and_runtime_accept_the_same_formats(converse):
    rng = random.Random(0)
    formats = [damaged(rng, rng.choice(FORMATS)) for _ in range(CASES)]
    answers = converse([("check", 0, format, "") for format in formats])
    for format, answer in zip(formats, answers, strict=True):
        assert is_valid(format.ljust(200)) == (answer != "5006"), format
