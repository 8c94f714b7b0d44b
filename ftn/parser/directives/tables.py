"""One row for each leaf directive and each clause of OpenMP 6.0 and OpenACC 3.3.

The parser enforces what the rows say: the shape of the arguments, the keywords and modifiers, that
some leaf of the directive allows the clause, and uniqueness. Other restrictions are semantics'.
"""

from enum import Enum, auto
from typing import NamedTuple


class Association(Enum):
    """What a directive applies to."""

    STANDALONE = auto()  # executable, with no body
    DECLARATIVE = auto()  # goes to the specification list
    UTILITY = auto()  # stays where it is written, among declarations or executable statements
    BLOCK = auto()  # up to its end directive, which is optional after a BLOCK construct
    LOOP = auto()  # the next loop; the end directive is optional
    STATEMENT = auto()  # the next statement or few; the end directive is optional
    SECTION = auto()  # up to the next section, or the end of the sections


class Shape(Enum):
    """What stands between a clause's parentheses, apart from modifiers."""

    NONE = auto()
    EXPRESSION = auto()  # exactly one
    EXPRESSIONS = auto()  # one or more; each may be `*`
    VARIABLES = auto()  # designators and /common/ names
    KEYWORD = auto()  # one of `keywords`; where a comma follows, one expression
    NAMED = auto()  # `keyword: expression` parts; the first keyword may be left out
    STATEMENT = auto()  # an assignment, or a call without the word
    DIRECTIVE_NAMES = auto()  # Names such as "target update"
    SELECTOR = auto()  # a context selector
    VARIANT = auto()  # a directive, after a context selector and a colon for `when`
    DIRECTIVES = auto()  # one or more, with their clauses
    REDUCTION = auto()  # identifier: types, and perhaps a colon and a combiner
    MAPPER = auto()  # identifier: type :: variable


class ClauseRow(NamedTuple):
    """`modifiers` come before a colon and `trailing` ones after it. Among them, `name()` takes
    arguments, `=name` is what a bare expression means, and `*` is a reduction identifier or any
    other name."""

    name: str
    shape: Shape
    leaves: frozenset[str]
    unique: bool
    optional: bool
    keywords: tuple[str, ...]
    modifiers: tuple[str, ...]
    trailing: tuple[str, ...]


class LeafRow(NamedTuple):
    """`then` lists the leaves that may follow this one in a compound name."""

    name: str
    association: Association
    then: tuple[str, ...]
    argument: ClauseRow | None


def _words(text: str) -> tuple[str, ...]:
    """Blanks separate the words; a hyphen joins the words of one directive name."""
    return tuple(word.replace("-", " ") for word in text.split())


def _clause(
    name: str,
    shape: Shape,
    leaves: str = "",
    *,
    many: bool = False,
    optional: bool = False,
    keywords: str = "",
    modifiers: str = "",
    trailing: str = "",
) -> ClauseRow:
    unique = not many and shape is not Shape.VARIABLES
    words = _words(keywords), _words(modifiers), _words(trailing)
    return ClauseRow(name, shape, frozenset(_words(leaves)), unique, optional, *words)


def _leaf(
    name: str,
    association: Association,
    shape: Shape | None = None,
    *,
    then: str = "",
    optional: bool = False,
    modifiers: str = "",
) -> LeafRow:
    argument = shape and _clause(name, shape, optional=optional, modifiers=modifiers)
    return LeafRow(name, association, _words(then), argument)


_A, _S = Association, Shape

_OMP_LEAVES = (
    _leaf("parallel", _A.BLOCK, then="do loop sections workshare master masked single"),
    _leaf("teams", _A.BLOCK, then="distribute loop workdistribute"),
    _leaf("target", _A.BLOCK, then="parallel teams simd"),
    _leaf("distribute", _A.LOOP, then="parallel simd"),
    _leaf("do", _A.LOOP, then="simd"),
    _leaf("simd", _A.LOOP),
    _leaf("loop", _A.LOOP),
    _leaf("taskloop", _A.LOOP, then="simd"),
    _leaf("tile", _A.LOOP),
    _leaf("unroll", _A.LOOP),
    _leaf("stripe", _A.LOOP),
    _leaf("split", _A.LOOP),
    _leaf("reverse", _A.LOOP),
    _leaf("interchange", _A.LOOP),
    _leaf("fuse", _A.BLOCK),
    _leaf("master", _A.BLOCK, then="taskloop"),
    _leaf("masked", _A.BLOCK, then="taskloop task"),
    _leaf("sections", _A.BLOCK),
    _leaf("section", _A.SECTION),
    _leaf("single", _A.BLOCK, then="taskloop task"),
    _leaf("scope", _A.BLOCK),
    _leaf("workshare", _A.BLOCK),
    _leaf("workdistribute", _A.BLOCK),
    _leaf("taskgraph", _A.BLOCK),
    _leaf("task", _A.BLOCK),
    _leaf("taskgroup", _A.BLOCK),
    _leaf("critical", _A.BLOCK, _S.EXPRESSION, optional=True),
    _leaf("ordered", _A.BLOCK),  # stands alone with depend or doacross
    _leaf("assume", _A.BLOCK),
    _leaf("target data", _A.BLOCK),
    _leaf("begin metadirective", _A.BLOCK),  # in the tree, its leaf is "metadirective"
    _leaf("atomic", _A.STATEMENT),
    _leaf("dispatch", _A.STATEMENT),
    _leaf("allocators", _A.STATEMENT),
    _leaf("barrier", _A.STANDALONE),
    _leaf("taskwait", _A.STANDALONE),
    _leaf("taskyield", _A.STANDALONE),
    _leaf("flush", _A.STANDALONE, _S.VARIABLES, optional=True),
    _leaf("depobj", _A.STANDALONE, _S.EXPRESSION),
    _leaf("scan", _A.STANDALONE),
    _leaf("task iteration", _A.STANDALONE),
    _leaf("cancel", _A.STANDALONE),
    _leaf("cancellation point", _A.STANDALONE),
    _leaf("interop", _A.STANDALONE),
    _leaf("target enter data", _A.STANDALONE),
    _leaf("target exit data", _A.STANDALONE),
    _leaf("target update", _A.STANDALONE),
    _leaf("metadirective", _A.UTILITY),  # or what its variants have
    _leaf("error", _A.UTILITY),
    _leaf("nothing", _A.UTILITY),  # with `apply`, it is for the next loop
    _leaf("allocate", _A.UTILITY, _S.VARIABLES, optional=True),  # or its ALLOCATE statement
    _leaf("threadprivate", _A.DECLARATIVE, _S.VARIABLES),
    _leaf("groupprivate", _A.DECLARATIVE, _S.VARIABLES),
    _leaf("requires", _A.DECLARATIVE),
    _leaf("assumes", _A.DECLARATIVE),
    _leaf("declare reduction", _A.DECLARATIVE, _S.REDUCTION, modifiers="*"),
    _leaf("declare induction", _A.DECLARATIVE, _S.REDUCTION, modifiers="*"),
    _leaf("declare mapper", _A.DECLARATIVE, _S.MAPPER, modifiers="*"),
    _leaf("declare simd", _A.DECLARATIVE, _S.EXPRESSION, optional=True),
    _leaf("declare target", _A.DECLARATIVE, _S.VARIABLES, optional=True),
    _leaf("declare variant", _A.DECLARATIVE, _S.EXPRESSION, modifiers="*"),
)

TRANSFORMATIONS = ("tile", "unroll", "stripe", "split", "reverse", "interchange", "fuse", "nothing")

_TARGETS = "target target-data target-enter-data target-exit-data target-update"
_DEFERRED = "target target-enter-data target-exit-data target-update taskwait interop dispatch"
_SHARING = "parallel teams task taskloop"
_PRIVATIZING = f"{_SHARING} distribute do sections single scope target"
_CONDITIONAL = f"parallel simd task taskloop teams cancel taskgraph task-iteration {_TARGETS}"
_META = "metadirective begin-metadirective"
_ASSUME = "assume assumes"
_CANCEL = "cancel cancellation-point"
_DEPENDENCES = "in out inout mutexinoutset inoutset depobj"
_GENERATED = "fused grid identity interchanged intratile offsets reversed split unrolled"
_MOTION = "present mapper() iterator()"

# fmt: off
_OMP_CLAUSES = (
    # Data sharing.
    _clause("default", _S.KEYWORD, _SHARING, keywords="shared private firstprivate none"),
    _clause("shared", _S.VARIABLES, _SHARING),
    _clause("private", _S.VARIABLES, f"{_PRIVATIZING} simd loop"),
    _clause("firstprivate", _S.VARIABLES, _PRIVATIZING, modifiers="saved"),
    _clause("lastprivate", _S.VARIABLES, "distribute do loop sections simd taskloop",
            modifiers="conditional"),
    _clause("linear", _S.VARIABLES, "do simd declare-simd", trailing="val ref uval step() =step"),
    _clause("copyin", _S.VARIABLES, "parallel"),
    _clause("copyprivate", _S.VARIABLES, "single"),
    _clause("reduction", _S.VARIABLES, "parallel teams do simd loop sections scope taskloop",
            modifiers="default inscan task original() *"),
    _clause("induction", _S.VARIABLES, "distribute do simd taskloop",
            modifiers="step() strict relaxed *"),
    _clause("task_reduction", _S.VARIABLES, "taskgroup", modifiers="*"),
    _clause("in_reduction", _S.VARIABLES, "task taskloop target", modifiers="*"),
    _clause("inclusive", _S.VARIABLES, "scan"),
    _clause("exclusive", _S.VARIABLES, "scan"),
    _clause("init_complete", _S.NONE, "scan"),
    _clause("inductor", _S.STATEMENT, "declare-induction"),
    _clause("collector", _S.EXPRESSION, "declare-induction"),
    _clause("combiner", _S.STATEMENT, "declare-reduction"),
    _clause("initializer", _S.STATEMENT, "declare-reduction"),
    # Memory management.
    _clause("allocate", _S.VARIABLES, f"{_PRIVATIZING} taskgroup allocators",
            modifiers="allocator() align() =allocator"),
    _clause("allocator", _S.EXPRESSION, "allocate"),
    _clause("align", _S.EXPRESSION, "allocate"),
    _clause("uses_allocators", _S.VARIABLES, "target", modifiers="memspace() traits()"),
    # Teams of threads.
    _clause("if", _S.EXPRESSION, _CONDITIONAL, modifiers=_CONDITIONAL),
    _clause("num_threads", _S.EXPRESSIONS, "parallel", modifiers="strict"),
    _clause("safesync", _S.EXPRESSION, "parallel", optional=True),
    _clause("proc_bind", _S.KEYWORD, "parallel", keywords="primary master close spread"),
    _clause("num_teams", _S.EXPRESSION, "teams", modifiers="=lower_bound"),
    _clause("thread_limit", _S.EXPRESSION, "teams target"),
    _clause("filter", _S.EXPRESSION, "masked"),
    _clause("nowait", _S.EXPRESSION, f"do sections single scope workshare {_DEFERRED}",
            optional=True),
    # Loops.
    _clause("collapse", _S.EXPRESSION, "distribute do loop simd taskloop"),
    _clause("schedule", _S.KEYWORD, "do", keywords="static dynamic guided auto runtime",
            modifiers="monotonic nonmonotonic simd"),
    _clause("dist_schedule", _S.KEYWORD, "distribute", keywords="static"),
    _clause("order", _S.KEYWORD, "distribute do loop simd", keywords="concurrent",
            modifiers="reproducible unconstrained"),
    _clause("ordered", _S.EXPRESSION, "do", optional=True),
    _clause("bind", _S.KEYWORD, "loop", keywords="teams parallel thread"),
    _clause("safelen", _S.EXPRESSION, "simd"),
    _clause("simdlen", _S.EXPRESSION, "simd declare-simd"),
    _clause("aligned", _S.VARIABLES, "simd declare-simd", trailing="=alignment"),
    _clause("nontemporal", _S.VARIABLES, "simd"),
    _clause("uniform", _S.VARIABLES, "declare-simd"),
    _clause("inbranch", _S.NONE, "declare-simd"),
    _clause("notinbranch", _S.NONE, "declare-simd"),
    _clause("sizes", _S.EXPRESSIONS, "tile stripe"),
    _clause("counts", _S.EXPRESSIONS, "split"),
    _clause("permutation", _S.EXPRESSIONS, "interchange"),
    _clause("looprange", _S.EXPRESSIONS, "fuse"),
    _clause("apply", _S.DIRECTIVES, " ".join(TRANSFORMATIONS), many=True,
            modifiers=" ".join(f"{name} {name}()" for name in _GENERATED.split())),
    _clause("full", _S.NONE, "unroll"),
    _clause("partial", _S.EXPRESSION, "unroll", optional=True),
    # Tasks. `depend(source)` and `doacross(source:)` have the modifier and no arguments.
    _clause("untied", _S.NONE, "task taskloop"),
    _clause("mergeable", _S.NONE, "task taskloop"),
    _clause("final", _S.EXPRESSION, "task taskloop"),
    _clause("priority", _S.EXPRESSION, f"task taskloop {_TARGETS}"),
    _clause("affinity", _S.VARIABLES, "task task-iteration", modifiers="iterator()"),
    _clause("detach", _S.EXPRESSION, "task"),
    _clause("grainsize", _S.EXPRESSION, "taskloop", modifiers="strict"),
    _clause("num_tasks", _S.EXPRESSION, "taskloop", modifiers="strict"),
    _clause("nogroup", _S.NONE, "taskloop taskgraph"),
    _clause("threadset", _S.KEYWORD, "task taskloop", keywords="omp_team omp_pool"),
    _clause("transparent", _S.EXPRESSION, "task taskloop", optional=True),
    _clause("graph_id", _S.EXPRESSION, "taskgraph"),
    _clause("graph_reset", _S.EXPRESSION, "taskgraph", optional=True),
    _clause("replayable", _S.EXPRESSION,
            "task taskloop taskwait target target-enter-data target-exit-data target-update",
            optional=True),
    _clause("depend", _S.EXPRESSIONS, f"task task-iteration depobj ordered {_DEFERRED}", many=True,
            modifiers=f"iterator() source sink {_DEPENDENCES}"),
    _clause("destroy", _S.EXPRESSION, "depobj interop", many=True, optional=True),
    # Synchronization.
    _clause("doacross", _S.EXPRESSIONS, "ordered", many=True, modifiers="source sink"),
    _clause("threads", _S.NONE, "ordered"),
    _clause("simd", _S.NONE, "ordered"),
    _clause("hint", _S.EXPRESSION, "critical atomic"),
    _clause("read", _S.NONE, "atomic"),
    _clause("write", _S.NONE, "atomic"),
    _clause("update", _S.KEYWORD, "atomic depobj", optional=True, keywords=_DEPENDENCES),
    _clause("capture", _S.NONE, "atomic"),
    _clause("compare", _S.NONE, "atomic"),
    _clause("weak", _S.NONE, "atomic"),
    _clause("fail", _S.KEYWORD, "atomic", keywords="seq_cst acquire relaxed"),
    _clause("seq_cst", _S.NONE, "atomic flush"),
    _clause("acq_rel", _S.NONE, "atomic flush"),
    _clause("acquire", _S.NONE, "atomic flush"),
    _clause("release", _S.NONE, "atomic flush"),
    _clause("relaxed", _S.NONE, "atomic"),
    _clause("memscope", _S.KEYWORD, "atomic flush", keywords="all cgroup device"),
    _clause("parallel", _S.NONE, _CANCEL),
    _clause("do", _S.NONE, _CANCEL),
    _clause("sections", _S.NONE, _CANCEL),
    _clause("taskgroup", _S.NONE, _CANCEL),
    # Devices.
    _clause("device", _S.EXPRESSION, f"{_TARGETS} interop dispatch",
            modifiers="ancestor device_num"),
    _clause("map", _S.VARIABLES,
            "target target-data target-enter-data target-exit-data declare-mapper",
            modifiers=f"always close self {_MOTION} to from tofrom alloc storage release delete"),
    _clause("defaultmap", _S.KEYWORD, "target", many=True,
            keywords="alloc storage to from tofrom firstprivate none default present self",
            trailing="scalar aggregate allocatable pointer all"),
    _clause("to", _S.VARIABLES, "target-update declare-target", modifiers=_MOTION),
    _clause("from", _S.VARIABLES, "target-update", modifiers=_MOTION),
    _clause("is_device_ptr", _S.VARIABLES, "target dispatch"),
    _clause("has_device_addr", _S.VARIABLES, "target dispatch"),
    _clause("use_device_ptr", _S.VARIABLES, "target-data"),
    _clause("use_device_addr", _S.VARIABLES, "target-data"),
    _clause("enter", _S.VARIABLES, "declare-target"),
    _clause("link", _S.VARIABLES, "declare-target"),
    _clause("local", _S.VARIABLES, "declare-target"),
    _clause("indirect", _S.EXPRESSION, "declare-target", optional=True),
    _clause("device_type", _S.KEYWORD, "declare-target groupprivate", keywords="host nohost any"),
    _clause("init", _S.EXPRESSION, "interop", many=True,
            modifiers="prefer_type() target targetsync"),
    _clause("use", _S.EXPRESSION, "interop", many=True),
    # Variants. On a metadirective, `default` is the old name of `otherwise`.
    _clause("when", _S.VARIANT, _META, many=True),
    _clause("otherwise", _S.VARIANT, _META, optional=True),
    _clause("match", _S.SELECTOR, "declare-variant"),
    _clause("adjust_args", _S.VARIABLES, "declare-variant", modifiers="nothing need_device_ptr"),
    _clause("append_args", _S.EXPRESSIONS, "declare-variant"),
    _clause("interop", _S.EXPRESSIONS, "dispatch"),
    _clause("novariants", _S.EXPRESSION, "dispatch"),
    _clause("nocontext", _S.EXPRESSION, "dispatch"),
    # Information.
    _clause("reverse_offload", _S.NONE, "requires"),
    _clause("unified_address", _S.NONE, "requires"),
    _clause("unified_shared_memory", _S.NONE, "requires"),
    _clause("self_maps", _S.NONE, "requires"),
    _clause("device_safesync", _S.NONE, "requires"),
    _clause("dynamic_allocators", _S.NONE, "requires"),
    _clause("atomic_default_mem_order", _S.KEYWORD, "requires",
            keywords="seq_cst acq_rel relaxed acquire release"),
    _clause("absent", _S.DIRECTIVE_NAMES, _ASSUME, many=True),
    _clause("contains", _S.DIRECTIVE_NAMES, _ASSUME, many=True),
    _clause("holds", _S.EXPRESSION, _ASSUME, many=True),
    _clause("no_openmp", _S.NONE, _ASSUME),
    _clause("no_openmp_routines", _S.NONE, _ASSUME),
    _clause("no_openmp_constructs", _S.NONE, _ASSUME),
    _clause("no_parallelism", _S.NONE, _ASSUME),
    _clause("at", _S.KEYWORD, "error", keywords="compilation execution"),
    _clause("severity", _S.KEYWORD, "error parallel", keywords="fatal warning"),
    _clause("message", _S.EXPRESSION, "error parallel"),
)
# fmt: on

_ACC_LEAVES = (
    _leaf("parallel", _A.BLOCK, then="loop"),
    _leaf("serial", _A.BLOCK, then="loop"),
    _leaf("kernels", _A.BLOCK, then="loop"),
    _leaf("loop", _A.LOOP),
    _leaf("data", _A.BLOCK),
    _leaf("host_data", _A.BLOCK),
    _leaf("atomic", _A.STATEMENT),
    _leaf("enter data", _A.STANDALONE),
    _leaf("exit data", _A.STANDALONE),
    _leaf("update", _A.STANDALONE),
    _leaf("wait", _A.STANDALONE, _S.EXPRESSIONS, optional=True, modifiers="devnum()"),
    _leaf("cache", _A.STANDALONE, _S.VARIABLES, modifiers="readonly"),
    _leaf("compare", _A.STANDALONE, _S.VARIABLES),
    _leaf("init", _A.STANDALONE),
    _leaf("set", _A.STANDALONE),
    _leaf("shutdown", _A.STANDALONE),
    _leaf("declare", _A.DECLARATIVE),
    _leaf("routine", _A.DECLARATIVE, _S.EXPRESSION, optional=True),
)

_COMPUTE = "parallel serial kernels"
_DATA = f"{_COMPUTE} data declare"
_QUEUED = f"{_COMPUTE} data enter-data exit-data update"
_CONTROL = "init set shutdown"

# A device_type clause starts a new group, in which a unique clause may come again.
_ACC_CLAUSES = (
    _clause("if", _S.EXPRESSION, f"{_QUEUED} {_CONTROL} host_data wait"),
    _clause("self", _S.EXPRESSIONS, f"{_COMPUTE} update", many=True, optional=True),
    _clause("async", _S.EXPRESSION, f"{_QUEUED} wait", optional=True),
    _clause("wait", _S.EXPRESSIONS, _QUEUED, many=True, optional=True, modifiers="devnum()"),
    _clause("num_gangs", _S.EXPRESSIONS, "parallel kernels"),
    _clause("num_workers", _S.EXPRESSION, "parallel kernels"),
    _clause("vector_length", _S.EXPRESSION, "parallel kernels"),
    _clause(
        "device_type", _S.EXPRESSIONS, f"{_COMPUTE} {_CONTROL} data loop update routine", many=True
    ),
    _clause("default", _S.KEYWORD, f"{_COMPUTE} data", keywords="none present"),
    _clause("private", _S.VARIABLES, "parallel serial loop"),
    _clause("firstprivate", _S.VARIABLES, "parallel serial"),
    _clause("reduction", _S.VARIABLES, "parallel serial loop", modifiers="*"),
    _clause("copy", _S.VARIABLES, _DATA),
    _clause("copyin", _S.VARIABLES, f"{_DATA} enter-data", modifiers="readonly"),
    _clause("copyout", _S.VARIABLES, f"{_DATA} exit-data", modifiers="zero"),
    _clause("create", _S.VARIABLES, f"{_DATA} enter-data", modifiers="zero"),
    _clause("no_create", _S.VARIABLES, f"{_COMPUTE} data"),
    _clause("present", _S.VARIABLES, _DATA),
    _clause("deviceptr", _S.VARIABLES, _DATA),
    _clause("attach", _S.VARIABLES, f"{_COMPUTE} data enter-data"),
    _clause("detach", _S.VARIABLES, "exit-data"),
    _clause("delete", _S.VARIABLES, "exit-data"),
    _clause("finalize", _S.NONE, "exit-data"),
    _clause("device_resident", _S.VARIABLES, "declare"),
    _clause("link", _S.VARIABLES, "declare"),
    _clause("use_device", _S.VARIABLES, "host_data"),
    _clause("if_present", _S.NONE, "host_data update"),
    _clause("host", _S.VARIABLES, "update"),
    _clause("device", _S.VARIABLES, "update"),
    _clause("collapse", _S.EXPRESSION, "loop", modifiers="force"),
    _clause("gang", _S.NAMED, "loop routine", optional=True, keywords="num dim static"),
    _clause("worker", _S.NAMED, "loop routine", optional=True, keywords="num"),
    _clause("vector", _S.NAMED, "loop routine", optional=True, keywords="length"),
    _clause("seq", _S.NONE, "loop routine"),
    _clause("independent", _S.NONE, "loop"),
    _clause("auto", _S.NONE, "loop"),
    _clause("tile", _S.EXPRESSIONS, "loop"),
    _clause("bind", _S.EXPRESSION, "routine"),
    _clause("nohost", _S.NONE, "routine"),
    _clause("read", _S.NONE, "atomic"),
    _clause("write", _S.NONE, "atomic"),
    _clause("update", _S.NONE, "atomic"),
    _clause("capture", _S.NONE, "atomic"),
    _clause("device_num", _S.EXPRESSION, _CONTROL),
    _clause("default_async", _S.EXPRESSION, "set"),
)

LEAVES = {
    "omp": {row.name: row for row in _OMP_LEAVES},
    "acc": {row.name: row for row in _ACC_LEAVES},
    "cuf": {"kernel do": _leaf("kernel do", _A.LOOP)},  # `cuda.py` reads it
}
CLAUSES = {
    "omp": {row.name: row for row in _OMP_CLAUSES},
    "acc": {row.name: row for row in _ACC_CLAUSES},
}
OLD_CLAUSE_NAMES: dict[str, dict[str, str]] = {
    "omp": {},
    "acc": {"dtype": "device_type"}
    | {
        prefix + name: name
        for prefix in ("p", "present_or_")
        for name in ("copy", "copyin", "copyout", "create")
    },
}
END_CLAUSES = ("nowait", "copyprivate")


def directive_names(language: str) -> list[tuple[str, ...]]:
    """Every directive, simple or compound, as its leaves."""
    names: list[tuple[str, ...]] = [(leaf,) for leaf in LEAVES[language]]
    for name in names:
        names += [(*name, leaf) for leaf in LEAVES[language][name[-1]].then]
    return [name for name in names if _is_complete(name)]


def _is_complete(leaves: tuple[str, ...]) -> bool:
    """Not all that may follow `parallel` may do so after `distribute` or `target`."""
    if "parallel" not in leaves[1:]:
        return True
    after = leaves[leaves.index("parallel") + 1 :][:1]
    return after == ("do",) or ("distribute" not in leaves and after != ("master",))
