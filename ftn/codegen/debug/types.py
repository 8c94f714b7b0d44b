"""DWARF types, from the descriptions that lowering attaches to variables."""

from collections.abc import Mapping

from ftn.codegen.spelling import quoted
from ftn.codegen.writer import ModuleWriter
from ftn.ir.debug_types import DebugType, Structure


def _field(offset: int, then: str = ", DW_OP_deref") -> str:
    """A word of the descriptor."""
    return f"!DIExpression(DW_OP_push_object_address, DW_OP_plus_uconst, {offset}{then})"


class DebugTypes:
    def __init__(self, module: ModuleWriter, structures: Mapping[str, Structure]) -> None:
        self._module = module
        self._structures = structures
        self._nodes: dict[str, str] = {}

    def node(self, type: DebugType) -> str:
        match type["form"]:
            case "structure":
                return self._structure(type["key"])
            case "number":
                name, encoding = quoted(type["name"]), f"DW_ATE_{type['encoding']}"
                text = f"!DIBasicType(name: {name}, size: {8 * type['size']}, encoding: {encoding})"
            case "text":
                text = f'!DIStringType(name: "character", size: {8 * type["size"]})'
            case "described text":
                length = f"stringLengthExpression: {_field(type['size_at'], then='')}"
                text = f'!DIStringType(name: "", {length}, stringLocationExpression: {_field(0)})'
            case "pointer":
                target = self.node(type["of"])
                text = f"!DIDerivedType(tag: DW_TAG_pointer_type, baseType: {target}, size: 64)"
            case "array":
                ranges = [f"lowerBound: {lower}, count: {count}" for lower, count in type["bounds"]]
                text = self._array(type["of"], ranges, f"size: {8 * type['size']}")
            case "described array":
                ranges = [
                    f"lowerBound: {_field(at)}, count: {_field(at + 8)}, stride: {_field(at + 16)}"
                    for at in type["dimensions_at"]
                ]
                location = f"dataLocation: {_field(0)}, {type['state']}: {_field(0)}"
                text = self._array(type["of"], ranges, location)
        return self._module.node(text)

    def _array(self, element: DebugType, ranges: list[str], more: str) -> str:
        elements = ", ".join(self._module.node(f"!DISubrange({text})") for text in ranges)
        return (
            f"!DICompositeType(tag: DW_TAG_array_type, baseType: {self.node(element)}, "
            f"elements: !{{{elements}}}, {more})"
        )

    def _structure(self, key: str) -> str:
        if key not in self._nodes:
            module, structure = self._module, self._structures[key]
            # A member may point to the structure itself, so its number comes first.
            self._nodes[key] = node = module.distinct_node("")
            members = ", ".join(
                module.node(
                    f"!DIDerivedType(tag: DW_TAG_member, name: {quoted(member['name'])}, "
                    f"baseType: {self.node(member['type'])}, offset: {8 * member['offset']})"
                )
                for member in structure["members"]
            )
            module.metadata[int(node[1:])] += (
                f"distinct !DICompositeType(tag: DW_TAG_structure_type, elements: !{{{members}}}, "
                f"name: {quoted(structure['name'])}, size: {8 * structure['size']})"
            )
        return self._nodes[key]
