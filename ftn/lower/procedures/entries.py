"""What each ENTRY point needs of its subprogram's body."""

from ftn.semantics import tree


def reached_statements(subprogram: tree.Procedure) -> dict[tree.Procedure, list[tree.Stmt]]:
    """For it and each of its entries, the outermost statements that control may come to."""
    body = subprogram.body or []
    if not subprogram.entries:
        return {subprogram: body}
    places: dict[int | tree.Procedure, int] = {subprogram: 0}
    gotos: list[list[int]] = [[] for _ in body]
    for position, statement in enumerate(body):
        for node in tree.walk(statement):
            if isinstance(node, tree.Label):
                places[node.number] = position
            elif isinstance(node, tree.Entry):
                places[node.procedure] = position
            elif isinstance(node, tree.Goto):
                gotos[position].append(node.number)

    def reached_from(start: int) -> list[tree.Stmt]:
        reached, pending = set(), [start]
        for position in pending:
            if position < len(body) and position not in reached:
                reached.add(position)
                pending += [places[number] for number in gotos[position]]
                if not isinstance(body[position], tree.Goto | tree.Return):
                    pending.append(position + 1)
        return [body[position] for position in sorted(reached)]

    return {entry: reached_from(places[entry]) for entry in (subprogram, *subprogram.entries)}
