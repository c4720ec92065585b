"""The names that a suspect can use, and what they hold."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from regreen_experts.evidence.results import Value, Visit
from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.module import PythonModule
from regreen_experts.languages.python.syntax import COMPREHENSIONS
from regreen_experts.languages.shared.edits import NOTHING, Code


class Scope:
    def __init__(self, module: PythonModule, root: Code, visits: Sequence[Visit]) -> None:
        self.module = module
        self.root = root
        self.visits = visits
        self.owner = root.inside("class_definition")
        self._kinds: dict[Code, frozenset[str]] = {}
        self._visible: dict[Code, list[str]] = {}
        self.returns, self.kinds_of = cache(_returns), cache(self._kinds_of)

    @cached_property
    def bindings(self) -> dict[str, list[Code]]:
        """Where each local gets a value."""
        found = defaultdict(list)
        for code in self.root.walk():
            if code.parent.type in ("parameters", "lambda_parameters"):
                if name := grammar.parameter_name(code).strip("*/"):
                    found[name].append(code)
            elif code.type == "identifier" and (grammar.is_target(code) or _is_inner_name(code)):
                found[code.text].append(code)
        return dict(found)

    @cached_property
    def imported(self) -> dict[str, str]:
        """The file's imports, and the modules that the function imports for itself."""
        own = re.findall(r"(?m)^\s+import (\w+)\s*$", self.root.text)
        return self.module.imported | {name: name for name in own}

    def parameters(self, at: Code) -> list[str]:
        """Those of the functions around a place, with their stars."""
        return [
            name
            for function in at.ancestors()
            if function.type == "function_definition"
            for name in map(grammar.parameter_name, function["parameters"].parts)
            if name not in ("self", "cls", "*", "/")
        ]

    def variables(self, at: Code) -> list[str]:
        """The locals that have a value at a place."""
        if at not in self._visible and not at.inside("lambda", *COMPREHENSIONS):
            at = grammar.statement_of(at)
        if at not in self._visible:
            self._visible[at] = [
                name
                for name, places in self.bindings.items()
                if name not in ("self", "cls", "_") and any(_reaches(p, at) for p in places)
            ]
        return self._visible[at]

    def names(self, at: Code) -> list[str]:
        """The variables there, and the fields."""
        return [*self.variables(at), *self.fields]

    def newly_set(self, statement: Code) -> list[str]:
        """The variables that get their values just before it: by a call, a loop or `=`."""
        holder = statement.parent.parent
        if not grammar.opens(statement):
            holder = statement.sibling(-1)
            if holder.type != "assignment":
                return []
        elif holder.type == "function_definition":
            return [name for name in self.parameters(statement) if name.isidentifier()]
        return sorted({c.text for c in holder["left"].find("identifier") if grammar.is_target(c)})

    def knows(self, code: Code, at: Code, but: str = "") -> bool:
        """Whether code from elsewhere in the file has all its names, `but` one, at this place."""
        known = self.variables(at)
        return all(
            name in known
            or name == but
            or name in self.module.globals
            or (name in self.bindings if name in ("self", "cls") else name in kinds.BUILTINS)
            for name in self.module.free_names(code)
        ) and (
            "self." not in code.text
            or self.owner.holds(code)
            or self._members.issuperset(re.findall(r"\bself\.(\w+)", code.text))
        )

    @cached_property
    def _members(self) -> set[str]:
        fields = {field.removeprefix("self.") for field in self.fields}
        return fields | {method["name"].text for method in self.methods}

    @cached_property
    def classes(self) -> list[Code]:
        return self.module.project.lineage(self.owner)

    @cached_property
    def fields(self) -> list[str]:
        """The receiver's attributes, as `self.name`."""
        if "self" not in self.bindings:
            return []
        text = "\n".join(definition.text for definition in self.classes)
        assigned = re.findall(r"\b(self\.\w+)(?:: [^=\n]+)? = ", text)
        computed = re.findall(r"@(?:\w+\.)?\w*property\s+def (\w+)", text)
        seen = [name for name in self.values if name.startswith("self.")]
        return list(dict.fromkeys([*assigned, *seen, *(f"self.{name}" for name in computed)]))

    @cached_property
    def peers(self) -> set[str]:
        """The locals that seem to be of the receiver's class, as `other` and a copy are."""
        if not self.fields:
            return set()
        own = {field.removeprefix("self.") for field in self.fields}
        made = (
            r"\b(\w+) = (?:self\.copy|self\.__class__|type\(self\)|(?:copy\.)?copy(?=\(self\)))\("
        )
        return set(re.findall(made, self.root.text)) | {
            name
            for name in self.bindings.keys() - {"self"}
            if self.owner["name"].text in self.kinds_of(name)
            or own.intersection(re.findall(rf"(?<![\w.]){name}\.(\w+)", self.root.text))
        }

    @cached_property
    def methods(self) -> list[Code]:
        members = (p["definition"] or p for c in self.classes for p in c["body"].parts)
        return [member for member in members if member.type == "function_definition"]

    @cached_property
    def raises(self) -> list[Code]:
        """The `raise` statements of the class, or else of the function."""
        return (self.owner or self.root).find("raise_statement")

    @cached_property
    def values(self) -> dict[str, list[Value]]:
        found = defaultdict(list)
        for visit in self.visits:
            for name, value in (*visit.arguments.items(), *visit.variables.items()):
                found[name].append(value)
        return dict(found)

    def seen(self, name: str, *, failing: bool) -> list[Value]:
        """What a variable held in each of the failing calls, or of the passing ones."""
        visits = (visit for visit in self.visits if visit.failing == failing)
        return [v for own in visits if (v := own.arguments.get(name) or own.variables.get(name))]

    def attributes(self, name: str) -> list[str]:
        """The public names that a variable had while a test failed."""
        found = (a for value in self.values.get(name, ()) for a in value.attributes)
        return [attribute for attribute in dict.fromkeys(found) if not attribute.startswith("__")]

    def _kinds_of(self, name: str) -> frozenset[str]:
        """The types that a variable or field is known to hold."""
        if name in self.values:
            return frozenset(value.type.rpartition(".")[2] for value in self.values[name])
        found: set[str] = set()
        for place in self.bindings.get(name, ()):
            source = place.parent if place.role == "left" else place
            found |= kinds.annotated(source["type"].text)
            if source.type != "for_statement" and source.type != "for_in_clause":
                found |= self.kinds(source["right"] or source["value"]) - {"NoneType"}
        return frozenset(found)

    def kinds(self, code: Code) -> frozenset[str]:
        """The types that an expression is known to have; empty if nothing is known."""
        if code not in self._kinds:
            self._kinds[code] = frozenset()  # `x = x + 1` asks about itself.
            self._kinds[code] = (
                self.kinds_of(code.text) if grammar.is_path(code) else kinds.infer(code, self.kinds)
            )
        return self._kinds[code]

    def signatures(self, call: Code) -> list[list[Code]]:
        """The parameters of what a call may be calling, if the project defines it."""
        name, function = grammar.callee(call), call["function"]
        if not name.isidentifier():
            return []
        found = self.module.project.definitions(name)
        if function["object"].text in ("self", "cls", "super()"):
            found = [method for method in self.methods if method["name"].text == name] or found
        elif name == "cls":
            found = [self.owner]
        signatures = []
        for definition in found:
            members = (p for c in self.module.project.lineage(definition) for p in c["body"].parts)
            maker = next((m for m in members if m["name"].text == "__init__"), NOTHING)
            parameters = (maker or definition)["parameters"].parts
            signatures.append([p for p in parameters if p.text not in ("self", "cls", "/")])
        return signatures


def _is_inner_name(code: Code) -> bool:
    """Whether it is the name in a `def` within a function."""
    is_name = code.role == "name" and code.parent.type == "function_definition"
    return is_name and bool(code.parent.inside("function_definition"))


def _returns(function: Code) -> list[Code]:
    """Its own `return` and `yield` statements."""
    found = function.find("return_statement", "yield")
    return [code for code in found if code.inside("function_definition") is function]


def _reaches(binding: Code, at: Code) -> bool:
    home = binding.parent if binding.parent.type == "function_definition" else binding
    around = home.inside("function_definition", "lambda", *COMPREHENSIONS)
    if not around.holds(at):
        return False
    if around.type != "function_definition" or binding.parent.type == "parameters":
        return True
    statement = grammar.statement_of(binding)
    ready = grammar.body_of(statement).start or statement.end
    return ready <= at.start or at.inside("function_definition") is not around
