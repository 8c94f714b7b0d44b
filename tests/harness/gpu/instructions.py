"""The meaning of PTX instructions, as C statements. Every register is a uint64_t."""

import re

_SPACES = ("global", "shared", "local", "const", "param")
_BINARY = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_RELATIONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_RELATIONS |= {"lo": "<", "ls": "<=", "hi": ">", "hs": ">="}
_ROUNDINGS = {"rz": "FE_TOWARDZERO", "rm": "FE_DOWNWARD", "rp": "FE_UPWARD"}
_SITE = "__COUNTER__ + 1"  # tells one instruction from another
_TO_INTEGER = {"rni": "rint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
_REAL = {
    "div": "{0} / {1}",
    "neg": "-{0}",
    "abs": "fabs({0})",
    "fma": "FMA({0}, {1}, {2})",
    "mad": "FMA({0}, {1}, {2})",
    "min": "fmin({0}, {1})",
    "max": "fmax({0}, {1})",
    "sqrt": "sqrt({0})",
    "rcp": "1 / {0}",
    "rsqrt": "1 / sqrt({0})",
    "ex2": "exp2({0})",
    "lg2": "log2({0})",
    "sin": "sin({0})",
    "cos": "cos({0})",
    "tanh": "tanh({0})",
    "copysign": "copysign({1}, {0})",
}
# Integers are held in 128 bits, so nothing overflows before it is cut to size.
_INTEGER = {
    "div": "{1} ? {0} / {1} : -1",
    "rem": "{1} ? {0} % {1} : {0}",
    "neg": "-{0}",
    "not": "~{0}",
    "abs": "{0} < 0 ? -{0} : {0}",
    "min": "{0} < {1} ? {0} : {1}",
    "max": "{0} > {1} ? {0} : {1}",
    "popc": "__builtin_popcountll({0})",
    "clz": "{0} ? __builtin_clzll({0}) - 64 + {bits} : {bits}",
    "brev": "reversed({0}, {bits})",
}
_ATOMIC = {"exch": "{1}", "cas": "{0} == {1} ? {2} : {0}", "min": _INTEGER["min"]}
_ATOMIC |= {"max": _INTEGER["max"]} | {name: f"{{0}} {op} {{1}}" for name, op in _BINARY.items()}


def bits_of(type):
    return 1 if type == "pred" else int(type[1:])


def typed(raw, type):
    """The value of some bits."""
    if type[0] == "f":
        return f"as_{type}({raw})"
    if type == "pred":
        return f"({raw} & 1)"
    return f"(wide)({'' if type[0] == 's' else 'u'}int{bits_of(type)}_t)({raw})"


def raw_of(value, type):
    """The bits of a value. A signed one fills its register."""
    return f"of_{type}({value})" if type[0] == "f" else f"(uint64_t){typed(f'({value})', type)}"


class Instruction:
    def __init__(self, mnemonic, operands):
        """The operands are C already; a vector is a list, and an address has lost its brackets."""
        self.name, *self.words = mnemonic.split(".")
        self.types = [word for word in self.words if re.fullmatch(r"[bsuf]\d+|pred", word)]
        self.type = self.types[-1] if self.types else None
        self.operands = operands
        self.space = next((word for word in self.words if word in _SPACES), "generic").upper()

    def sources(self):
        return [typed(operand, self.type) for operand in self.operands[1:]]

    def result(self, value, type=None):
        if "sat" in self.words and (type or self.type)[0] == "f":
            value = f"fmin(fmax({value}, 0), 1)"
        statement = f"{self.operands[0]} = {raw_of(value, type or self.type)};"
        mode = next((_ROUNDINGS[word] for word in self.words if word in _ROUNDINGS), None)
        if mode:
            held = "".join(f"HOLD({x});" for x in self.operands[1:] if x.startswith("r_"))
            after = f"HOLD({self.operands[0]}); fesetround(FE_TONEAREST);"
            return f"fesetround({mode}); {held} {statement} {after}"
        return statement


def _arithmetic(i):
    sources, bits = i.sources(), bits_of(i.type)
    if i.type[0] == "f":
        value = (_REAL.get(i.name) or f"{{0}} {_BINARY[i.name]} {{1}}").format(*sources)
        if "approx" in i.words and i.type == "f64" and i.name == "rcp":
            value = f"as_f64(of_f64({value}) >> 32 << 32)"
        return i.result(value)
    if i.name in ("mul", "mad", "madc", "mul24"):
        type = f"{i.type[0]}{2 * bits}" if "wide" in i.words else i.type
        value = f"(wide)((unsigned __int128){sources[0]} * {sources[1]})"
        value = typed(f"({value} >> {bits})" if "hi" in i.words else value, type)
        return _with_carry(i, value, "+", typed(i.operands[3], type) if sources[2:] else "0", type)
    if i.name in ("add", "sub", "addc", "subc"):
        return _with_carry(i, sources[0], _BINARY[i.name[:3]], sources[1], i.type)
    pattern = _INTEGER.get(i.name) or f"{{0}} {_BINARY[i.name]} {{1}}"
    return i.result(pattern.format(*sources, bits=bits))


def _with_carry(i, x, sign, y, type):
    uses_carry = i.name in ("addc", "subc", "madc")
    if not uses_carry and "cc" not in i.words:
        return i.result(f"{x} {sign} {y}", type)
    unsigned = f"u{bits_of(type)}"
    total = (
        f"{typed(x, unsigned)} {sign} {typed(y, unsigned)} {sign} {'carry' if uses_carry else 0}"
    )
    noted = f"carry = sum >> {bits_of(type)} & 1;" if "cc" in i.words else ""
    return f"wide sum = {total}; {noted} {i.result('sum', type)}"


def _shift(i):
    value, count = i.sources()[0], f"at_most((uint32_t){i.operands[2]}, {bits_of(i.type)})"
    return i.result(f"{value} >> {count}" if i.name == "shr" else f"(uwide){value} << {count}")


def _funnel(i):
    low, high, count = (f"(uint64_t)(uint32_t){operand}" for operand in i.operands[1:])
    count = f"({count} & 31)" if "wrap" in i.words else f"at_most({count}, 32)"
    both = f"({high} << 32 | {low})"
    return i.result(f"{both} << {count} >> 32" if "l" in i.words else f"{both} >> {count}")


def _compare(i):
    x, y = i.sources()[:2]
    relation = i.words[0]
    unordered = f"({x} != {x} || {y} != {y})" if i.type[0] == "f" else "0"
    if relation in ("nan", "num"):
        return i.result("!" * (relation == "num") + unordered, "pred")
    test = f"{x} {_RELATIONS[relation[:2]]} {y}"
    assert len(i.operands) == 3
    return i.result(f"{unordered} || {test}" if relation[2:] else f"!{unordered} && {test}", "pred")


def _convert(i):
    target, source = i.types
    value = typed(i.operands[1], source)
    if rounding := next((_TO_INTEGER[word] for word in i.words if word in _TO_INTEGER), None):
        value = f"{rounding}({value})"
    if source[0] == "f" and target[0] != "f":
        value = f"saturated({value}, {bits_of(target)}, {int(target[0] == 's')})"
    else:
        assert "sat" not in i.words or target[0] == "f"
    return i.result(value, target)


def _move(i):
    target, source = i.operands
    if isinstance(source, list):
        bits = bits_of(i.type) // len(source)
        parts = (f"{typed(part, f'u{bits}')} << {n * bits}" for n, part in enumerate(source))
        return i.result(" | ".join(parts))
    if isinstance(target, list):
        bits = bits_of(i.type) // len(target)
        parts = (f"{part} = (uint{bits}_t)(whole >> {n * bits});" for n, part in enumerate(target))
        return f"uint64_t whole = {source}; {' '.join(parts)}"
    return f"{target} = {source};"


def _access(i):
    is_store = i.name == "st"
    address, values = i.operands[:: 1 if is_store else -1]
    values = values if isinstance(values, list) else [values]
    is_atomic = not {"relaxed", "acquire", "release", "volatile"}.isdisjoint(i.words)
    how = "ATOMIC" if is_atomic else "WRITE" if is_store else "READ"
    bits = bits_of(i.type)
    size = bits // 8 * len(values)
    if is_store:
        given = f"uint{bits}_t v[] = {{{', '.join(values)}}};"
        return f"{given} memcpy(REACH({address}, {size}, {i.space}, {how}, v), v, {size});"
    type = i.type.replace("f", "u")
    taken = " ".join(f"{value} = {raw_of(f'v[{n}]', type)};" for n, value in enumerate(values))
    fetch = f"memcpy(v, REACH({address}, {size}, {i.space}, {how}, 0), {size});"
    return f"uint{bits}_t v[{len(values)}]; {fetch} {taken}"


def _atomic(i):
    result, address, *values = i.operands if i.name == "atom" else ["r_sink", *i.operands]
    pattern = next(_ATOMIC[word] for word in i.words if word in _ATOMIC)
    new = pattern.format(*(typed(raw, i.type) for raw in ("old", *values)))
    bits = bits_of(i.type)
    place = f"uint{bits}_t *at = REACH({address}, {bits // 8}, {i.space}, ATOMIC, 0), old = *at;"
    return f"{place} *at = {raw_of(new, i.type)}; {result} = old;"


def _call_helper(helper):
    return lambda i: i.result(f"{helper}({', '.join(i.operands[1:])}, {bits_of(i.type)})")


def _barrier(i):
    if i.words == ["warp", "sync"]:
        return f"sync_warp({i.operands[0]}, {_SITE});"
    if [word for word in i.words if word not in ("cta", "aligned")] == ["sync"]:
        site = _SITE if i.name == "bar" or "aligned" in i.words else 0
        return f"barrier(false, {site});" if len(i.operands) == 1 else None
    assert i.words[:2] in (["red", "or"], ["red", "popc"]) and len(i.operands) == 3, i.words
    return f"{i.operands[0]} = barrier({i.operands[2]} & 1, 0){' != 0' * ('or' in i.words)};"


def _match(i):
    result, value, mask = i.operands
    assert i.words[0] == "any", i.words
    shifts = range(0, bits_of(i.type), 32)
    halves = (f"shuffle(MATCH, {value} >> {n}, 0, 0, {mask}, {_SITE})" for n in shifts)
    return f"{result} = {' & '.join(halves)};"


def _shuffle(i):
    arguments = ", ".join([i.words[1].upper(), *i.operands[1:], _SITE])
    return f"{i.operands[0]} = shuffle({arguments});"


def _vote(i):
    result, vote, mask = i.operands
    ballot = f"shuffle(BALLOT, {vote}, 0, 0, {mask}, {_SITE})"
    tests = {"ballot": "", "any": " != 0", "all": f" == (uint32_t){mask}"}
    return f"{result} = {ballot}{tests[i.words[1]]};"


def _extract(i):
    arguments = f"{', '.join(i.operands[1:])}, {bits_of(i.type)}, {int(i.type[0] == 's')}"
    return i.result(f"bit_field({arguments})")


MEANINGS = {
    **dict.fromkeys([*_BINARY, *_REAL, *_INTEGER, "addc", "subc", "madc"], _arithmetic),
    **dict.fromkeys(("shl", "shr"), _shift),
    **dict.fromkeys(("ld", "st"), _access),
    **dict.fromkeys(("atom", "red"), _atomic),
    **dict.fromkeys(("fence", "membar"), lambda i: "fence();"),
    "shf": _funnel,
    "setp": _compare,
    "selp": lambda i: "{} = {} & 1 ? {} : {};".format(*(i.operands[n] for n in (0, 3, 1, 2))),
    "cvt": _convert,
    "mov": _move,
    "cvta": lambda i: f"{i.operands[0]} = {i.operands[1]};",
    "isspacep": lambda i: f"{i.operands[0]} = space_of({i.operands[1]}) == {i.space};",
    "bfe": _extract,
    "bfi": _call_helper("with_bit_field"),
    "prmt": lambda i: _call_helper("permuted")(i) if i.words == ["b32"] else None,
    **dict.fromkeys(("bar", "barrier"), _barrier),
    "vote": _vote,
    "shfl": _shuffle,
    "match": _match,
    "activemask": lambda i: f"{i.operands[0]} = live_lanes();",
    "nanosleep": lambda i: ";",
    "bra": lambda i: f"goto {i.operands[0]};",
    "ret": lambda i: "return;",
    "exit": lambda i: "end_thread();",
    "trap": lambda i: "trap();",
}
