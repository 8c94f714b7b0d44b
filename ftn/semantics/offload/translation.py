"""The variables that stand for their device copies inside `host_data` and `target data`."""

from dataclasses import replace

from ftn.parser import tree as syntax
from ftn.semantics import tree
from ftn.semantics.analysis.rewriting import rewrite
from ftn.semantics.context import Context
from ftn.semantics.offload.maps import items, root_of
from ftn.semantics.offload.nodes import Data, Map
from ftn.support.diagnostics import CompileError


def translated_items(clause: syntax.Clause, ctx: Context) -> list[Map]:
    """Of `use_device` and its like. Any part that is present tells where the whole would be."""
    found = items(clause, ["if_present", "implicit"], ctx)
    for each in found:
        if any(part.subscripts for part in tree.parts(each.object)[:-1]):
            message = f"the parent of a component in '{clause.name}' cannot have subscripts"
            raise CompileError(each.loc, message)
    return found


def name_translated_components(node: Data) -> None:
    """Give each translated component a variable of its own, and have the body use that."""
    for each in node.translated:
        item = each.object
        if not isinstance(item, tree.ComponentRef):
            each.name = root_of(item)
            continue
        name = each.name = replace(item.component, name=tree.spelling(item), marks={})
        path = tree.path_of(item)

        def rename(expr: tree.Node, name: tree.Variable = name, path: object = path) -> tree.Node:
            if isinstance(expr, tree.ComponentRef) and tree.path_of(expr) == path:
                return tree.VariableRef(expr.loc, expr.type, expr.shape, name, expr.subscripts)
            return expr

        rewrite(node.body, rename)
