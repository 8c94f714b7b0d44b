"""Prints the support tables that end docs/openmp.md, from the directive and clause tables."""

from ftn.parser.directives.tables import CLAUSES, LEAVES, directive_names

_HINT = "a hint: checked, with no effect"

# What there is to say beyond "as the specification has it".
_DIRECTIVE_NOTES = {
    "allocate": "among declarations, only `align` has an effect",
    "allocators": "ordinary memory, aligned as the allocator asks and counted against its pool",
    "assume": _HINT,
    "assumes": _HINT,
    "declare simd": "see [vector functions](#vector-functions)",
    "declare variant": "a `condition` may use only the variables of modules",
    "groupprivate": "for numbers and logicals of fixed shape; on a GPU it is shared memory",
    "interop": "the foreign runtime is CUDA, [on a GPU or `sim`](cuda-libraries.md#streams); "
    "the host has none",
    "taskgraph": "nothing is recorded: the region runs each time",
    "workdistribute": "see [array statements](offload.md#workdistribute)",
    "unroll": "shapes the loop for an enclosing directive; the optimizer chooses the factor",
}
_CLAUSE_NOTES = {
    **dict.fromkeys(("affinity", "aligned", "hint", "mergeable", "nontemporal", "simdlen"), _HINT),
    "map": "`close` is a hint, with no effect",
    "device_type": "`nohost` is taken as `any`, since the cores are a device too",
    "indirect": "not needed: kernels can call any procedure through a pointer",
    "untied": "the task stays tied",
    **dict.fromkeys(("graph_id", "graph_reset", "memscope", "replayable", "safesync"), _HINT),
    "append_args": "the variant must be chosen when compiling",
    "induction": "for scalars, with a step that is a number; not on an orphaned `distribute`",
    "num_threads": "with `strict`, a smaller team is an error; `severity` and `message` apply",
    "reduction": "a private original cannot be optional or own allocations",
    "self_maps": "it means `unified_shared_memory`",
    "threadset": "only the team's threads run tasks",
    "transparent": "the task runs at once, after its earlier siblings, and waits for its children",
    "depend": "`mutexinoutset` orders tasks as `inout` does",
    "safelen": "the loop is vectorized only where the optimizer proves it safe",
    "weak": "the comparison is strong",
    "fail": "success and failure both get the stronger of the two orders",
}


def _code(words: list[str]) -> str:
    return ", ".join(f"`{word}`" for word in words)


def tables() -> str:
    clauses = CLAUSES["omp"].values()
    lines = ["| Directive | Clauses | Notes |", "|---|---|---|"]
    for leaf in sorted(LEAVES["omp"]):
        allowed = sorted(clause.name for clause in clauses if leaf in clause.leaves)
        lines.append(f"| `{leaf}` | {_code(allowed)} | {_DIRECTIVE_NOTES.get(leaf, '')} |")
    lines += ["", "| Clause | Notes |", "|---|---|"]
    lines += [
        f"| `{CLAUSES['omp'][n].name}` | {note} |" for n, note in sorted(_CLAUSE_NOTES.items())
    ]
    compound = sorted(" ".join(name) for name in directive_names("omp") if len(name) > 1)
    return "\n".join([*lines, "", f"Compound directives: {_code(compound)}."])


if __name__ == "__main__":
    print(tables())
