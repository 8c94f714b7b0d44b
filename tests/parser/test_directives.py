"""The trees of directives, and the statements that each takes."""

import pytest

from ftn.parser import tree
from ftn.parser.directives.tables import CLAUSES, LEAVES

LOOP = "do i = 1, 2\nend do"

CLAUSE_TREES = {
    "omp parallel private(/c/, a%b)": "private [CommonName(c) Component(a b)]",
    "omp parallel reduction(task, .and.: p)": "reduction [Modifier(task) Modifier(.and.)] [p]",
    "omp parallel if(parallel: a == b)": "if [Modifier(parallel)] [(a == b)]",
    "omp parallel allocate(pool: a)": "allocate [Modifier(allocator [pool])] [a]",
    "omp parallel do linear(val(i): 2)": "linear [Modifier(step [2]) Modifier(val)] [i]",
    "omp parallel do schedule(monotonic: static, 4)": "schedule [Modifier(monotonic)] [static 4]",
    "omp target map(always to: a(1:n))": "map [Modifier(always) Modifier(to)] [a(Triplet(1 n))]",
    "omp target defaultmap(to: scalar)": "defaultmap [Modifier(scalar)] [to]",
    "omp task depend(iterator(integer :: i=1:n), in: a(i))": (
        "depend [Modifier(iterator [Iterator(TypeSpec(integer) i 1 n)]) Modifier(in)] [a(i)]"
    ),
    "acc parallel pcopyin(readonly: a)": "copyin [Modifier(readonly)] [a]",
    "acc parallel wait(devnum: 1: queues: 2, 3)": "wait [Modifier(devnum [1])] [2 3]",
    "acc kernels loop gang(4, static: *)": "gang [Keyword(num 4) Keyword(static Star())]",
}


@pytest.mark.parametrize("text", CLAUSE_TREES)
def test_clause(parser, text):
    body = LOOP if " do " in text or " loop " in text else "block\nend block"
    (main,) = parser.units(f"!${text}\n{body}\nend")
    assert parser.show(main.body[0].clauses) == f"[Clause({CLAUSE_TREES[text]})]"


def outline(statements):
    """Directives by name with their bodies in braces; other statements as dots."""
    words = []
    for statement in statements:
        if not isinstance(statement, tree.Directive):
            words.append(".")
            continue
        name = "+".join([*statement.leaves, *(clause.name for clause in statement.clauses)])
        words.append(name if statement.body is None else f"{name}{{{outline(statement.body)}}}")
    return " ".join(words)


OUTLINES = {
    f"!$omp target teams distribute paralleldo|{LOOP}|x=1": (
        "target+teams+distribute+parallel+do{.} ."
    ),
    f"!$omp parallel|!$omp do|{LOOP}|!$omp enddo nowait|!$omp end parallel": (
        "parallel{do+nowait{.}}"
    ),
    "!$omp do|do 1 i=1,2|do 1 j=1,2|!$omp atomic|1 x=x+1|!$omp end do": "do{.}",
    f"!$omp do|!$omp tile sizes(2)|{LOOP}|!$omp end tile|!$omp end do": "do{tile+sizes{.}}",
    "!$omp sections|x=1|!$omp section|x=2|x=3|!$omp end sections": (
        "sections{section{.} section{. .}}"
    ),
    "!$omp task|block|end block|x=1": "task{.} .",
    "!$acc data|block|end block|x=1|!$acc end data": "data{. .}",
    "!$omp atomic capture|v=x|x=1|y=1": "atomic+capture{. .} .",
    "!$omp atomic compare capture|if (x==e) then|x=d|else|v=x|end if|y=1": (
        "atomic+compare+capture{.} ."
    ),
    "!$omp ordered doacross(source:)|!$omp ordered|x=1|!$omp end ordered": (
        "ordered+doacross ordered{.}"
    ),
    "x=1|!$omp allocate(a)|!$omp allocate|allocate(a(1), b(1))": ". allocate{allocate{.}}",
    f"!$omp metadirective when(user={{condition(p)}}: do) default(nothing)|{LOOP}": (
        "metadirective+when+otherwise{.}"
    ),
    "!$omp par&|! comment|!$omp&allel &|!$omp private(x)|!$ x = &|!$& 1|!$omp end parallel": (
        "parallel+private{.}"
    ),
}


@pytest.mark.parametrize("text", OUTLINES)
def test_association(parser, text):
    (main,) = parser.units(text.replace("|", "\n") + "\nend")
    assert outline(main.body) == OUTLINES[text]


def test_fixed_form_sentinels(parser):
    text = "c$omp parallel d o\n*$omp+privat e(x)\n      do 1 i=1,2\nc$  1 continue\n      end"
    (main,) = parser.units(text, "a.f")
    assert outline(main.body) == "parallel+do+private{.}"


def test_directives_are_comments_without_their_flag(parser):
    text = "!$omp nonsense\n!$acc nonsense\n!$ nonsense\nx = 1"
    assert parser.statements(text, openmp=False, openacc=False) == "x=1"


def test_simd_alone(parser):
    text = f"!$omp parallel\n!$omp do simd schedule(auto) safelen(2)\n{LOOP}\n!$omp end do simd"
    (main,) = parser.units(text + "\n!$omp end parallel\nend", openmp=False, openmp_simd=True)
    assert outline(main.body) == "simd+safelen{.}"


def test_declare_reduction(parser):
    text = "!$omp declare reduction(+: t, real(8): call_me(omp_out)) initializer(omp_priv = 1)"
    assert parser.statements(text) == (
        "Directive(omp [declare reduction] "
        "Clause(declare reduction [Modifier(+)] Call(call_me [omp_out])) "
        "[Clause(initializer omp_priv=1)] [TypeSpec(type t) TypeSpec(real 8)])"
    )


@pytest.mark.parametrize("language", ["omp", "acc"])
def test_clauses_name_only_real_leaves(language):
    assert {leaf for row in CLAUSES[language].values() for leaf in row.leaves} <= set(
        LEAVES[language]
    )
