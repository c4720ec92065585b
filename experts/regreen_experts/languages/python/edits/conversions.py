"""Calls that an expression may need around it, as templates with `{}` for the expression."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import chain

from regreen_experts.languages.python.edits import grammar, kinds
from regreen_experts.languages.python.edits.clues import PythonClues
from regreen_experts.languages.python.edits.scope import Scope
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import Code, likeness

_OBJECT = frozenset({"object"})
_STANDARD: tuple[tuple[kinds.Kinds, str], ...] = (
    (kinds.NUMBER, "abs({}); max({}, 0); max({}, 1); float({})"),
    (kinds.FRACTIONAL, "int({}); round({}); round({}, 2); math.ceil({}); math.floor({})"),
    (kinds.NUMBER | _OBJECT, "str({}); bool({}); repr({})"),
    (kinds.TEXT, "{}.strip(); {}.lower(); {}.upper(); {}.rstrip(); {}.lstrip(); {}.encode()"),
    (kinds.TEXT, 'int({}); float({}); repr({}); re.escape({}); {} + "\\n"; {} + " "'),
    (kinds.TEXT, '{}.rstrip("\\n"); {}.rstrip("/"); {}.lstrip("-")'),
    (kinds.TEXT, "{}.split(); {}.title(); {}.capitalize()"),
    (kinds.BYTES, "{}.decode()"),
    (kinds.COLLECTION | _OBJECT, "list({}); tuple({}); iter({})"),
    (kinds.COLLECTION, "sorted({}); set({}); reversed({})"),
    (kinds.SIZED, "len({}); bool({}); {}[0]; {}[-1]"),
    (kinds.SEQUENCE | kinds.TEXT, "{}[::-1]; {}[1:]; {}[:-1]"),
    (kinds.MAPPING, "dict({}); {}.items(); {}.values()"),
    (kinds.MAPPING | kinds.SET | _OBJECT, "{}.copy()"),
    (_OBJECT, "copy.copy({})"),
    (kinds.SEQUENCE | kinds.MAPPING | _OBJECT, "copy.deepcopy({})"),
    (frozenset({"PosixPath", "WindowsPath"}), "os.fspath({})"),
    (kinds.ANY, "[{}]"),
)
"""By the types that they suit. The table of weights has a row for each."""
_ASKED_FOR = {
    "int({})": r"integer|indices must|non-int|'str' and 'int'|'int' and 'str'",
    "float({})": r"'float' and|and 'float'|real number",
    "str({})": r"concatenate str|expected str|must be (a )?str|'int' and 'str'|string or bytes",
    "list({})": r"subscriptable|has no len|changed size|mutated during|concatenate list|reversible",
    "tuple({})": r"unhashable|concatenate tuple",
    "{}.encode()": r"bytes",
    "{}.decode()": r"bytes",
    "{}.items()": r"to unpack|cannot unpack",
    "[{}]": r"not iterable|concatenate list",
    "iter({})": r"not an iterator",
}


class Conversions:
    def __init__(self, scope: Scope, clues: PythonClues) -> None:
        self._scope = scope
        self._clues = clues
        self._asked = {
            t for t, sign in _ASKED_FOR.items() if clues.escaped and re.search(sign, clues.message)
        }
        for one, other in clues.mismatches:
            if one.strip() == other.strip():
                self._asked |= {"{}.strip()", "{}.rstrip()", "{}.lstrip()"}
            elif one.lower() == other.lower():
                self._asked |= {"{}.lower()", "{}.upper()", "{}.title()", "{}.capitalize()"}
            elif one.replace("-", "") == other.replace("-", ""):
                self._asked.add("abs({})")

    def of(self, code: Code, text: str = "") -> dict[str, float]:
        """For an expression, or for the variable `text` at its place."""
        found = self._scope.kinds_of(text) if text else self._scope.kinds(code)
        if found - kinds.PLAIN:
            found |= _OBJECT
        options: dict[str, float] = defaultdict(float)
        for wanted, templates in _STANDARD:
            fit = kinds.suits(found, wanted)
            for template in templates.split("; "):
                own = (
                    factor("conversions:asked_for") * max(fit, 0.1)
                    if template in self._asked
                    else fit
                )
                options[template] = max(options[template], factor(f"conversion:{template}") * own)
        name = re.sub(r"^.*\.", "", text or code.text)
        for template, weight in self._of_project.items():
            options[template] = weight * factor(
                "conversions:alike", likeness(name[:40], template) ** 0.5
            )
        if not text and (fit := kinds.suits(found, kinds.TEXT)):
            fit *= factor("conversions:first_escape", grammar.callee(code) != "replace")
            options |= {template: weight * fit for template, weight in self._escapes.items()}
        if not text and _is_put_in_pattern(code):
            options["re.escape({})"] = factor("conversions:into_pattern")
        for template in self._precedents.get(name, ()):
            options[template] = factor("conversions:precedent") + 2 * options[template]
        return options

    @cached_property
    def _escapes(self) -> dict[str, float]:
        """Replacements that would make the result what the test expects."""
        found = {}
        for _, wrong, right, after in self._clues.differences:
            if not wrong and right == r"\\" and (mark := re.match(r"\\.|.", after)):
                wrong, right = mark[0], right + mark[0]
            is_sign = 0 < len(wrong) <= 2 and not wrong.isalnum()
            if is_sign and len(right) <= 8 and "'" not in wrong + right:
                found[f"{{}}.replace('{wrong}', '{right}')"] = factor("conversions:one_more_escape")
        return found

    @cached_property
    def _precedents(self) -> dict[str, list[str]]:
        """What the file does elsewhere to values of each name."""
        found = defaultdict(list)
        for call in chain.from_iterable(self._scope.module.calls.values()):
            if grammar.is_statement(call):
                continue
            function, given = call["function"], grammar.arguments(call)
            if function.type == "attribute" and all(a.type in grammar.LITERALS for a in given):
                subject = function.first
            elif len(given) == 1 and self._scope.knows(function, self._scope.root):
                subject = given[0]
            else:
                continue
            if grammar.is_path(subject) and "{}" not in call.text and call.line == call.end_line:
                found[subject.text.rpartition(".")[2]].append(call.with_part(subject, "{}"))
        return {name: list(dict.fromkeys(templates)) for name, templates in found.items()}

    @cached_property
    def _of_project(self) -> dict[str, float]:
        """The project's functions that make one value from one, given the names in scope."""
        scope, module = self._scope, self._scope.module
        definitions = module.project.definitions
        functions = [
            (f"self.{m['name'].text}", m) for m in scope.methods if "self" in scope.bindings
        ]
        for name, kind in module.globals.items():
            if kind == "function" or (kind == "import" and "." in module.imported[name]):
                functions += [(name, found) for found in definitions(name)[:1]]
        for receiver in scope.bindings.keys() - {"self"}:
            if scope.kinds_of(receiver) - kinds.PLAIN:
                for name in scope.attributes(receiver):
                    functions += [(f"{receiver}.{name}", d) for d in definitions(name)[:1]]
        found = {}
        for name, function in functions:
            if "__" in name or not re.search(r"\b(return|yield) ", function.text):
                continue
            listed = [p for p in function["parameters"].parts if p.text not in ("self", "cls")]
            needed = (p for p in listed if not p["value"] and p.text[0] not in "*/")
            filled = [
                n if n in scope.bindings else "{}" for n in map(grammar.parameter_name, needed)
            ]
            if filled and "{}" not in filled:
                filled[-1] = "{}"
            if filled.count("{}") == 1 and not scope.root.holds(function):
                found[f"{name}({', '.join(filled)})"] = factor(
                    "conversions:mentioned", self._clues.mention(name)
                )
        for name, kind in module.globals.items():
            if kind == "import" and name in module.calls and not definitions(name):
                found[f"{name}({{}})"] = factor("conversions:imported")
        for call in (call for calls in module.calls.values() for call in calls):
            function = call["function"]
            if function["object"].text in module.imported and len(grammar.arguments(call)) == 1:
                found.setdefault(f"{function.text}({{}})", factor("conversions:imported"))
        scale = factor("conversions:of_project") * min(1, 10 / max(1, len(found)))
        return {template: weight * scale for template, weight in sorted(found.items())}


def _is_put_in_pattern(code: Code) -> bool:
    """Whether it is a name that is pasted into a regular expression."""
    return grammar.is_path(code) and any(
        grammar.receiver(call).text == "re"
        and grammar.callee(call) != "escape"
        and call["arguments"].first.holds(code)
        for call in code.ancestors()
    )


def applied(template: str, text: str) -> str:
    return template.replace("{}", grammar.tight(text) if template.startswith("{}") else text, 1)


def module_of(template: str) -> str:
    """The standard module that a template needs."""
    found = re.match(r"(math|re|copy|os)\.", template)
    return found[1] if found else ""
