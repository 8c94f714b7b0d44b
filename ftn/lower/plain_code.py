"""A note of which procedures use global variables, in a file compiled without directives.

Such a procedure would use the host's variables if a kernel on `sim` called it, so `sim` refuses to.
The note is only text, which costs other programs no time. A record is the key of a procedure, a
binding or a kind of pointer; then the keys that it leads to, or `=NAME` for a procedure that itself
uses a global variable. Each word ends in a null, and an empty word ends the record.
"""

from ftn.ir.dialects import fir, func
from ftn.ir.symbols import mentions
from ftn.lower.context import ModuleContext

_SECTION = "pyf_plain_code"
_OUR_PREFIXES = ("pyf_", "llvm.")


def write_note(module: ModuleContext) -> None:
    shared = {each.op.sym_name for each in module.statics.values() if each.op.linkage != "internal"}
    data = {op.sym_name for op in module.b.module.body.ops if isinstance(op, fir.Global)}
    records: list[list[str]] = [[key, name] for key, name in module.indirect_targets]
    for function in func.functions_of(module.b.module):
        if function.sym_name not in ("main", "MAIN__"):
            names = dict.fromkeys(mentions(function))
            callees = [n for n in names if n not in data and not n.startswith(_OUR_PREFIXES)]
            user = f"={function.source_name or function.sym_name}"
            words = callees if shared.isdisjoint(names) else [user]
            records += [[function.sym_name, *words]] * bool(words)
    if records:
        text = "".join("\0".join(record) + "\0\0" for record in records).encode()
        attrs = {"size": len(text), "align": 1, "linkage": "internal", "constant": True}
        module.b.symbol(fir.Global, "plain.code", init=[text], section=_SECTION, kept=True, **attrs)
