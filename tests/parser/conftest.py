"""Runs the parser in process, and writes its trees compactly."""

from dataclasses import fields

import pytest

from ftn.parser import tree
from ftn.parser.files import parse_text
from ftn.support.diagnostics import Diagnostics
from ftn.support.options import Options


class Parser:
    def run(self, text, name="a.f90", **options):
        diagnostics = Diagnostics()
        options = Options(**{"openmp": True, "openacc": True, **options})
        return parse_text(name, text, options, diagnostics), diagnostics.items

    def errors(self, text, name="a.f90", **options):
        items = self.run(text, name, **options)[1]
        return [f"{item.loc.line}:{item.loc.column}: {item.message}" for item in items]

    def units(self, text, name="a.f90", **options):
        program, diagnostics = self.run(text, name, **options)
        assert not diagnostics
        return program.units

    def statements(self, text, name="a.f90", **options):
        """The statements of a main program made of `text`, declarations first."""
        (main,) = self.units(text + "\n      end\n", name, **options)
        return " ".join(map(self.show, main.specification + main.body))

    def show(self, node):
        """`Class(field ...)`, without the fields that are empty."""
        match node:
            case tree.Name(name=name):
                return name
            case tree.IntegerLiteral(value=value, kind=None):
                return str(value)
            case tree.RealLiteral(text=text, kind=None):
                return text
            case tree.StringLiteral(value=value, kind=None):
                return f"<{value}>"
            case tree.Binary(op=op, left=left, right=right):
                return f"({self.show(left)} {op} {self.show(right)})"
            case tree.Assignment(target=target, value=value, label=None):
                return f"{self.show(target)}={self.show(value)}"
            case tree.Apply(base=base, args=args):
                return f"{self.show(base)}({','.join(map(self.show, args))})"
            case tree.Node():
                values = [
                    getattr(node, f.name) for f in fields(node) if f.name not in ("loc", "end")
                ]
                return f"{type(node).__name__}({' '.join(self.show(v) for v in values if v)})"
            case list() | tuple():
                return f"[{' '.join(map(self.show, node))}]"
        return "_" if node is None else str(node)


@pytest.fixture
def parser():
    return Parser()
