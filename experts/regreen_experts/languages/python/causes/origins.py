"""Which library an expression comes from, by imports and by what its variables were given."""

from tree_sitter import Node

from regreen_experts.languages.python.causes.imports import module_files
from regreen_experts.languages.python.syntax import PYTHON
from regreen_experts.symbols import SymbolIndex, parse, text_of

_DEEPEST = 8


class Origins:
    def __init__(self, index: SymbolIndex) -> None:
        self._index = index
        self._nodes: dict[str, list[Node]] = {}

    def nodes(self, file: str) -> list[Node]:
        """All that a file has."""
        if file not in self._nodes:
            nodes = self._nodes[file] = [parse(PYTHON, self._index.read(file)).root_node]
            for node in nodes:
                nodes += node.named_children
        return self._nodes[file]

    def of(self, file: str, node: Node | None, depth: int = 0) -> str:
        """Such as `logging.getLogger()` for `log`. Empty if the code does not tell."""
        if node is None or depth > _DEEPEST:
            return ""
        if node.type == "call":
            made = self.of(file, node.child_by_field_name("function"), depth + 1)
            return made and f"{made}()"
        if node.type not in ("identifier", "attribute"):
            return ""
        text = text_of(node)
        if node.type == "attribute" and not (text.startswith("self.") and text.count(".") == 1):
            owner = self.of(file, node.child_by_field_name("object"), depth + 1)
            return owner and f"{owner}.{text.rpartition('.')[2].strip()}"
        return self._named(file, text, node, depth)

    def _named(self, file: str, name: str, use: Node | None, depth: int) -> str:
        given = self._given(file, name, use)
        origins = {self._held(file, binder, depth + 1) for binder in given}
        is_local = any(_function_around(binder) for binder in given)
        for one in () if is_local else self._index.outline(file).imports:
            if one.name == "*" and depth < _DEEPEST and not given:
                starred = module_files(self._index.sources, file, one.module)
                origins.update(
                    filter(None, (self._named(f, name, None, depth + 4) for f in starred))
                )
            if one.bound != name:
                continue
            homes = module_files(self._index.sources, file, one.module) if one.name else []
            if (
                homes
                and depth < _DEEPEST
                and (own := self._named(homes[0], one.name, None, depth + 1))
            ):
                origins.add(own)
            elif one.name or one.alias:
                origins.add(".".join(filter(None, (one.module, one.name))))
            else:
                origins.add(name)
        return origins.pop() if len(origins) == 1 else ""

    def _given(self, file: str, name: str, use: Node | None) -> list[Node]:
        """The assignments and parameters that a use of the name can see."""
        binders = [node for node in self.nodes(file) if _binds(node) == name]
        if name.startswith("self."):
            own = _around(use, "class_definition")
            return [node for node in binders if _around(node, "class_definition") == own]
        scope = _function_around(use)
        while not (seen := [n for n in binders if _function_around(n) == scope]) and scope:
            scope = _function_around(scope)
        return seen

    def _held(self, file: str, binder: Node, depth: int) -> str:
        if (declared := binder.child_by_field_name("type")) and declared.named_children:
            made = self.of(file, declared.named_children[0], depth)
            return made and f"{made}()"
        is_assigned = binder.type == "assignment"
        return self.of(file, binder.child_by_field_name("right"), depth) if is_assigned else ""


def _binds(node: Node) -> str:
    if node.type in ("assignment", "for_statement", "for_in_clause"):
        return text_of(node.child_by_field_name("left") or node)
    if node.type == "as_pattern_target":
        return text_of(node)
    if node.parent and node.parent.type in ("parameters", "lambda_parameters"):
        return text_of(node.named_children[0] if node.named_children else node)
    return ""


def _function_around(node: Node | None) -> Node | None:
    return _around(node, "function_definition", "lambda")


def _around(node: Node | None, *types: str) -> Node | None:
    node = node.parent if node else None
    while node and node.type not in types:
        node = node.parent
    return node
