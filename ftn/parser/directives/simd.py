"""What -fopenmp-simd keeps of the OpenMP directives."""

from collections.abc import Iterable

from ftn.parser import tree
from ftn.parser.directives.tables import CLAUSES


def may_matter(code: str) -> bool:
    """Other directives stay comments, and are not even checked."""
    return any(word in code for word in ("simd", "reduction", "induction", "scan", "ordered"))


def reduce_to_simd(directive: tree.Directive, enclosing: Iterable[tree.Node]) -> bool:
    """Cut the directive down to its SIMD part, and say whether it has one."""
    if directive.name in ("scan", "ordered"):
        return any(isinstance(node, tree.Directive) and node.name == "simd" for node in enclosing)
    if directive.leaves[-1] != "simd":
        return directive.name in ("declare simd", "declare reduction", "declare induction")
    directive.leaves = ("simd",)
    directive.clauses = [clause for clause in directive.clauses if _applies(clause)]
    return True


def _applies(clause: tree.Clause) -> bool:
    if clause.name == "if":
        return all(modifier.name == "simd" for modifier in clause.modifiers)
    return "simd" in CLAUSES["omp"][clause.name].leaves
