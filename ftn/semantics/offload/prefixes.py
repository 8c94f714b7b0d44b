"""Assignments that call `count_prefix`, which nvfortran runs on the device's copies.

!$acc data create(c) present(m)         !$acc update host(m) if_present
c = count_prefix(m)               =>    c = count_prefix(m)
!$acc end data                          !$acc update device(c) if_present
"""

from ftn.semantics import tree
from ftn.semantics.analysis import accesses
from ftn.semantics.analysis.nesting import blocks
from ftn.semantics.offload.nodes import Compute, Data, Map


def surround(body: list[tree.Stmt], is_in_region: bool = False) -> None:
    written, body[:] = list(body), []
    for each in written:
        if is_in_region and isinstance(each, tree.Assign) and _has_prefix(each.value):
            used = {tree.path_of(use.designator): use for use in accesses.accesses([each.value])}
            arrays = [use.designator for use in used.values() if use.designator.rank]
            body += [_update(each, arrays, "from"), each, _update(each, [each.target], "to")]
            continue
        body.append(each)
        is_region = isinstance(each, Data) and each.name == "data"
        for block in () if isinstance(each, Compute) else blocks(each):
            surround(block, is_in_region or is_region)


def _has_prefix(value: tree.Expr) -> bool:
    calls = (each for each in tree.walk(value) if isinstance(each, tree.IntrinsicCall))
    return any(call.name == "count_prefix" for call in calls)


def _update(statement: tree.Stmt, items: list[tree.Expr], motion: str) -> Data:
    maps = [Map(item.loc, item, [motion]) for item in items]
    return Data(statement.loc, "acc", "update", action="update", maps=maps)
