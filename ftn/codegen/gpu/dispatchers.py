"""Devirtualization at the link: the functions that `passes.gpu.indirection` calls.

Each compares a type or a procedure with those of the whole program, and makes a direct call that
LLVM can inline. What matches nothing, or has no code for the GPU, stops the program.
"""

from collections.abc import Iterable, Iterator

from ftn.codegen import llvm, spelling
from ftn.codegen.gpu.units import Unit
from ftn.passes.gpu.indirection import DISPATCHER, HELPERS
from ftn.passes.gpu.restrictions import source_name

_TYPE_WORD = "pyf_gpu_type_word"
_UNKNOWN = (
    "a kernel has met a type or a procedure that was not compiled with --offload-arch, "
    "or an internal procedure whose host is not running on the GPU"
)
_OPEN_CLOSURE = [
    "%number = ptrtoint ptr %a0 to i64",
    "%tag = and i64 %number, 15",
    "%is_closure = icmp eq i64 %tag, 1",
    "br i1 %is_closure, label %closure, label %unknown\nclosure:",
    "%first = getelementptr i8, ptr %a0, i64 -1",
    "%second = getelementptr i8, ptr %a0, i64 7",
    "%procedure = load ptr, ptr %first",
    "%chain = load ptr, ptr %second",
]


def _reached(units: list[Unit], roots: Iterable[str]) -> set[str]:
    """The roots, and the users' procedures that they call by name, directly or not."""
    calls = {caller: callees for unit in units for caller, callees in unit.facts.calls.items()}
    pending = list(roots)
    found = set(pending)
    for name in pending:
        new = set(calls.get(name, ())) - found
        found |= new
        pending += new
    return found


class _Writer:
    def __init__(self, module: llvm.Module, units: list[Unit], constant_space: int) -> None:
        self._functions = {each.name: each for each in module.functions}
        self._defined = {name for name, each in self._functions.items() if not each.is_declaration}
        self._units = units
        self._called: list[str] = []  # by the dispatchers
        self._space = f"addrspace({constant_space})"
        self._types = {name: type for unit in units for name, type in unit.facts.types.items()}
        self._targets = list(dict.fromkeys(name for unit in units for name in unit.facts.targets))
        self._words = {name: word for unit in units for name, word in unit.facts.symbols.items()}
        self._heading = {"pyf_fail": "declare void @pyf_fail(ptr, ptr)"}
        self.used_words: set[str] = set()

    def text(self) -> str:
        lines: list[str] = []
        for name, function in self._functions.items():
            if function.is_declaration and name.startswith(DISPATCHER):
                lines += self._dispatcher(name, function)
            elif function.is_declaration and name == _TYPE_WORD:
                lines += self._type_word(function)
        kernels = [name for unit in self._units for name in unit.kernels]
        only_indirectly = _reached(self._units, self._called) - _reached(self._units, kernels)
        for name in sorted(only_indirectly - self._defined):
            if name in self._functions and not name.startswith(DISPATCHER):
                lines += self._stand_in(name, self._functions[name])
        return "\n".join([*self._heading.values(), *lines]) if lines else ""

    def _address(self, symbol: str, type: str, result: str) -> str:
        word = self._words[symbol]
        self.used_words.add(word)
        name = spelling.symbol(word)
        self._heading[word] = (
            f"{name} = weak {self._space} externally_initialized global [8 x i8] "
            "zeroinitializer, align 16"
        )
        return f"{result} = load {type}, ptr {self._space} {name}, !invariant.load !{{}}"

    def _case(
        self, number: int, symbol: str, type: str, action: Iterable[str], key: str = "%a0"
    ) -> Iterator[str]:
        yield self._address(symbol, type, f"%known{number}")
        yield f"%same{number} = icmp eq {type} {key}, %known{number}"
        yield f"br i1 %same{number}, label %case{number}, label %next{number}\ncase{number}:"
        yield from action
        yield f"next{number}:"

    def _failure(self, message: str) -> list[str]:
        text = message.encode() + b"\0"
        name = f"@message{list(dict.fromkeys([*self._heading, message])).index(message)}"
        escaped = "".join(f"\\{byte:02X}" for byte in text)
        self._heading[message] = f'{name} = private constant [{len(text)} x i8] c"{escaped}"'
        return [f"call void @pyf_fail(ptr null, ptr {name})", "unreachable"]

    def _candidates(self, key: str, signature: str) -> dict[str, str]:
        """The procedure for each value of the first argument. A helper may do nothing."""
        if key.startswith("*"):
            known = (each for each in self._targets if each in self._functions)
            fitting = (n for n in known if str(self._functions[n].global_value_type) == signature)
            return {name: name for name in fitting}
        found = {name: str(type.get(key, "")) for name, type in self._types.items()}
        return {name: each for name, each in found.items() if each or key in HELPERS}

    def _dispatcher(self, name: str, function: llvm.Module) -> Iterator[str]:
        result = str(function.global_value_type).rpartition(" (")[0]
        types = [str(each.type) for each in function.arguments]
        parameters = [f"{type} %a{n}" for n, type in enumerate(types)]
        key = name.removeprefix(DISPATCHER)
        yield f"define {result} {spelling.symbol(name)}({', '.join(parameters)}) convergent {{"
        candidates = self._candidates(key, f"{result} ({', '.join(types[1:])})")
        for number, (symbol, procedure) in enumerate(candidates.items()):
            action = self._call(number, procedure, result, parameters[1:])
            yield from self._case(number, symbol, types[0], action)
        chained = f"{result} ({', '.join(['ptr', *types[1:]])})"
        if internal := self._candidates(key, chained) if key.startswith("*") else {}:
            yield from _OPEN_CLOSURE
            for number, symbol in enumerate(internal, len(candidates)):
                action = self._call(number, symbol, result, ["ptr %chain", *parameters[1:]])
                yield from self._case(number, symbol, "ptr", action, "%procedure")
            yield "br label %unknown\nunknown:"
        yield from self._failure(_UNKNOWN)
        yield "}"

    def _call(self, number: int, procedure: str, result: str, arguments: list[str]) -> list[str]:
        if not procedure:
            return ["ret void"]
        if procedure not in self._defined:
            return self._failure(f"'{source_name(procedure)}' cannot run on a GPU")
        self._called.append(procedure)
        callee = spelling.symbol(procedure)
        listed = ", ".join(str(each.type) for each in self._functions[procedure].arguments)
        self._heading[procedure] = f"declare {result} {callee}({listed})"
        call = f"call {result} {callee}({', '.join(arguments)})"
        if result == "void":
            return [call, "ret void"]
        return [f"%r{number} = {call}", f"ret {result} %r{number}"]

    def _stand_in(self, name: str, function: llvm.Module) -> Iterator[str]:
        """For a procedure with no code, which perhaps no kernel will come to call."""
        result, _, parameters = str(function.global_value_type).rpartition(" (")
        yield f"define {result} {spelling.symbol(name)}({parameters} {{"
        yield from self._failure(f"'{source_name(name)}' cannot run on a GPU")
        yield "}"

    def _type_word(self, function: llvm.Module) -> Iterator[str]:
        """A word of a `pyf_type`. That of a helper tells only whether there is one."""
        type = str(next(iter(function.arguments)).type)
        yield f"define i64 @{_TYPE_WORD}({type} %a0, i64 %offset) alwaysinline {{"
        for number, (name, facts) in enumerate(self._types.items()):
            action, parent = [], "0"
            if facts["parent"]:
                parent = f"%parent{number}"
                action.append(self._address(str(facts["parent"]), "i64", parent))
            words = [facts["size"], parent, facts["code"], *(int(h in facts) for h in HELPERS)]
            chosen = "0"
            for position, word in enumerate(words):
                test, value = f"%is{number}.{position}", f"%word{number}.{position}"
                action.append(f"{test} = icmp eq i64 %offset, {8 * position}")
                action.append(f"{value} = select i1 {test}, i64 {word}, i64 {chosen}")
                chosen = value
            yield from self._case(number, name, type, [*action, f"ret i64 {chosen}"])
        yield from self._failure(_UNKNOWN)
        yield "}"


def write(module: llvm.Module, units: list[Unit], constant_space: int) -> tuple[str, set[str]]:
    """LLVM assembly that defines those that the module needs; and the words that the host sets."""
    writer = _Writer(module, units, constant_space)
    return writer.text(), writer.used_words
