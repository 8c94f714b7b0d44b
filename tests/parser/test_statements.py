"""The trees of expressions, statements and constructs."""

import re
from pathlib import Path

import pytest

from ftn.parser.syntax import automaton, lalr
from ftn.parser.syntax.actions import ACTIONS


def test_grammar_has_no_conflicts_and_every_rule_has_its_action():
    grammar = Path(automaton.GRAMMAR_PATH).read_text()
    moves = automaton.Automaton(*lalr.build(grammar)).moves
    used = {move[3] for row in moves for move in row.values() if isinstance(move, tuple)}
    assert used - {""} <= set(ACTIONS)
    # lark would take a keyword and a declared terminal of the same name for one symbol.
    declared = set(" ".join(re.findall("%declare (.*)", grammar)).lower().split())
    assert not declared & set(re.findall(r'"(\w+)"', grammar))


EXPRESSIONS = {
    "a-b-c": "((a - b) - c)",
    "a**b**c": "(a ** (b ** c))",
    "-a**2*b": "Unary(- ((a ** 2) * b))",
    "a*-b+c": "((a * Unary(- b)) + c)",
    "a**-b*c": "((a ** Unary(- b)) * c)",
    "1.eq.2.and..not.p.or.q.xor.r": "((((1 == 2) .and. Unary(.not. p)) .or. q) .xor. r)",
    ".inv.a*b.cross.c//d": "((Unary(.inv. a) * b) .cross. (c // d))",
    "1.e5+.5D-3+2._dp+3_8": "(((1.e5 + .5d-3) + RealLiteral(2. dp)) + IntegerLiteral(3 8))",
    "'it''s'//\"!;&\"//u_'x'(1:1)": "((<it's> // <!;&>) // StringLiteral(x u)(Triplet(1 1)))",
    "f(z'fF','17'o,3hA;b)": "f(BozLiteral(255),BozLiteral(15),HollerithLiteral(A;b))",
    "(/(i,j,i=1,n),(1,2)/)": "ArrayConstructor([ImpliedDo([i j] i 1 n) ComplexLiteral(1 2)])",
    "[character(len=2)::'a']": "ArrayConstructor(TypeSpec(character 2) [<a>])",
    "[real(1),real]": "ArrayConstructor([real(1) real])",
    "a(real::2)%b$c": "Component(a(Triplet(real 2)) b$c)",
}


@pytest.mark.parametrize("text", EXPRESSIONS)
def test_expression(parser, text):
    assert parser.statements(f"x = {text}") == f"x={EXPRESSIONS[text]}"


# These mean the same in both source forms; a bar stands for a new line.
STATEMENTS = {
    "if (if) if = then": "If([Branch(if [if=then])])",
    "if (1) = 2": "if(1)=2",
    "do10i = 1.5": "do10i=1.5",
    "real*8 d1, h(0:*)": (
        "Declaration(TypeSpec(real 8) [Entity(d1) Entity(h ArraySpec([[0 Star()]]))])"
    ),
    "complex*16 e1 /2*z/": "Declaration(TypeSpec(complex 8) [Entity(e1 [DataValue(2 z)])])",
    "byte b": "Declaration(TypeSpec(integer 1) [Entity(b)])",
    "character*4, hello*(*)": "Declaration(TypeSpec(character 4) [Entity(hello Star())])",
    "real functiona(10)": "Declaration(TypeSpec(real) [Entity(functiona ArraySpec([[_ 10]]))])",
    "intent(in out) a": "Declaration([Attribute(intent inout)] [Entity(a)])",
    "save /c/": "Declaration([Attribute(save)] [Entity(/c/)])",
    "public operator(.eq.)": "Declaration([Attribute(public)] [Entity(operator(==))])",
    "implicit real(8) (a-c), real (i)": "Implicit([[TypeSpec(real 8) abc] [TypeSpec(real) i]])",
    "use m, only: operator(/), a => b": (
        "Use(m True [UseItem(operator(/) operator(/)) UseItem(a b)])"
    ),
    "common a /c/ b, // d": "Common([[ [Entity(a)]] [c [Entity(b)]] [ [Entity(d)]]])",
    "pointer (p, x)": "CrayPointer([[p Entity(x)]])",
    "data a /-1/ b /2*1hx/": (
        "Data([[[a] [DataValue(Unary(- 1))]] [[b] [DataValue(2 HollerithLiteral(x))]]])"
    ),
    "call s(*10, %val(x), k=1)": "Call(s [AlternateReturn(10) PassBy(val x) Keyword(k 1)])",
    "assign 10 to k": "AssignLabel(10 k)",
    "go to (1, 2), k": "ComputedGoto([1 2] k)",
    "if (p) if (x) 1, 2, 3": "If([Branch(p [ArithmeticIf(x [1 2 3])])])",
    "print 10, (a)": "InputOutput(write [Specifier(Star()) Specifier(10)] [Paren(a)])",
    "read (5, end=9) a": "InputOutput(read [Specifier(5) Specifier(end 9)] [a])",
    "rewind (u) + 1": "InputOutput(rewind [Specifier((Paren(u) + 1))])",
    "allocate (real :: a(2), stat=i)": "Allocate(TypeSpec(real) [a(2)] [Specifier(stat i)])",
    "allocate (real(2))": "Allocate([real(2)])",
    "f(x) = x|integer i|g(i) = 1": "f(x)=x Declaration(TypeSpec(integer) [Entity(i)]) g(i)=1",
    "if (a) then|else if (b) then|x = 1|else|end if": "If([Branch(a) Branch(b [x=1]) Branch()])",
    "do concurrent (i=1:2, p) reduce(+:s)|end do": (
        "DoConcurrent(ConcurrentHeader([IndexRange(i 1 2)] p) [Locality(reduce [s] +)])"
    ),
    "n: select type (y => x)|type is (real) n|class default|end select n": (
        "SelectType(n y x [TypeGuard(True TypeSpec(real)) TypeGuard()])"
    ),
}


@pytest.mark.parametrize("name", ["a.f90", "a.f"])
@pytest.mark.parametrize("text", STATEMENTS)
def test_statement(parser, text, name):
    lines = ["      " + line for line in ["program p", *text.split("|")]]
    assert parser.statements("\n".join(lines), name) == STATEMENTS[text]


def test_loops_share_their_last_statement(parser):
    text = "do 10 e1 = 1, 2\ndo 10, j = 1, 3\n10 call s\nx = 1"
    assert parser.statements(text) == "Do(e1 1 2 [Do(j 1 3 [Call(10 s)])]) x=1"


def test_labels_on_ends_become_continues(parser):
    (main,) = parser.units("do\nif (p) then\n1 end if\n2 end do\n3 end")
    shown = "[DoWhile([If([Branch(p)]) Continue(1) Continue(2)]) Continue(3)]"
    assert parser.show(main.body) == shown


def test_format_keeps_its_text(parser):
    assert parser.statements("   10 format(1x5ha!'b , 'C d')", "a.f") == (
        "Format(10 (1x5ha!'b ,'C d'))"
    )


def test_fixed_form_headings_depend_on_where_they_stand(parser):
    lines = "moduleprocedures|interfaceg|moduleproceduref|endinterface|contains|real*8functionf(x)"
    (module,) = parser.units("".join(f"      {x}\n" for x in f"{lines}|end|end".split("|")), "a.f")
    assert parser.show(module) == (
        "Module(procedures [Interface(g [f])] [Subprogram(f function [x] TypeSpec(real 8))])"
    )
