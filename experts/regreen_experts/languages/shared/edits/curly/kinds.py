"""The type of an expression, as far as declarations, literals and well-known names tell."""

import re
from functools import cache

from regreen_experts.languages.shared.edits import NOTHING, Code
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.symbols.links import type_named
from regreen_experts.symbols.variables import Variable

_KINDS = {
    "number": r"#number|number|u?int\d*|[iu](\d+|size)|long|short|byte|rune|Integer|Long"
    r"|time\.Duration",
    "float": r"#float|float\d*|f32|f64|double|Double|Float",
    "text": r"#text|string|String|str",
    "character": r"#character|char|Character",
    "bool": r"#bool|bool|boolean|Boolean",
    "sequence": r"#sequence|\[.*|.*\[\]|\.\.\..*|map\[.*|(Vec|\w*(List|Set|Map|Deque)|Array)<.*",
}
_RESULTS = {
    "#number": r"[lL]en|cap|length|size|count|(last)?[iI]ndexOf|(Last)?Index\w*|findIndex|parseInt"
    r"|compare\w*|Cmp|Sign|charCodeAt|parseFloat|Number|floor|ceil|round",
    "#bool": r"(is|has|can|Is|Has)([A-Z_]\w*)?|[cC]ontains\w*|includes|[eE]quals?\w*|test|some"
    r"|every|any|all|(starts|ends)_?[wW]ith|\w+Match|matches|Before|After|eq|ne",
    "#text": r"trim\w*|Trim\w*|[tT]o_?([uU]pper|[lL]ower)\w*|to_?[sS]tring|String|substring|[jJ]oin"
    r"|[rR]eplace(All)?|Sprint\w*|Itoa|Format\w+|format|pad\w+|toFixed|repeat",
    "#sequence": r"[sS]plit|Fields|append|toList|concat|flatMap",
}
_OF_NODE = {"character": "#character", "null": "#null"}
_OF_NODE |= dict.fromkeys(("array", "array_expression"), "#sequence")
_OF_NODE |= dict.fromkeys(grammar.STRINGS, "#text") | dict.fromkeys(("object", "regex"), "#object")
_OF_NODE |= dict.fromkeys(("boolean", "instanceof_expression"), "#bool")
_ELEMENT = re.compile(r"\[\d*\](.+)|(.+)\[\]|(?:Vec|List|Array)<(.+)>|\[([^;]+).*\]|map\[\w+\](.+)")
_NUMERIC = ("number", "float")


def kind_of(spelled: str) -> str:
    """`number`, `float`, `text`, `character`, `bool`, `sequence`, `other`, or empty if unknown."""
    kinds = (kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, _plain(spelled)))
    return next(kinds, "other" if spelled not in ("", "any", "unknown") else "")


def _plain(spelled: str) -> str:
    return re.sub(r"^(&|mut |'\w+ |readonly )+| \| (null|undefined)", "", spelled)


def result_of(function: Code) -> str:
    return (function["return_type"] or function["result"] or function["type"]).text.lstrip(": ")


class Types:
    """A type that starts with `#` is known only by its kind."""

    def __init__(self, module: CurlyModule) -> None:
        self._module = module
        self.of = cache(self._of)
        self.of_variable = cache(self._of_variable)

    def kind(self, code: Code) -> str:
        return kind_of(self.of(code))

    def numeric(self, code: Code) -> float:
        """From 0 to 1, how surely it is a number."""
        kind = self.kind(code)
        return 1.0 if kind in _NUMERIC else 0.0 if kind else factor("types:maybe_number")

    def fit(self, one: str, other: str) -> float:
        """From 0 to 1, how well a value of one type stands in for one of another."""
        kinds, dialect = (kind_of(one), kind_of(other)), self._module.dialect
        if not all(kinds):
            return factor("types:one_unknown" if any(kinds) else "types:both_unknown")
        if _plain(one) == _plain(other):
            return factor("types:spelt_otherwise", one != other)
        if kinds[0] == kinds[1] != "other":
            return factor("types:same_kind") if "#" in one + other or not dialect.strict else 0.0
        if set(kinds) == set(_NUMERIC) and not dialect.strict:
            return factor("types:other_number", dialect.typed)
        return 0.0 if dialect.strict or set(kinds) != {"other"} else factor("types:other_object")

    def _of(self, code: Code) -> str:
        code = grammar.bare(code)
        if code.type in _OF_NODE:
            return _OF_NODE[code.type]
        if code.type == "number":
            return "#float" if "." in code.text else "#number"
        if code.type == "identifier":
            variable = self._module.variables.at(code.text, code.start)
            return self.of_variable(variable) if variable else ""
        if code.type in (*grammar.CASTS, "composite_literal", "object_creation_expression"):
            return code["type"].text
        if code.type == "binary_expression":
            return self._of_binary(code)
        if grammar.is_negation(code):
            return "#bool"
        if code.type in ("unary_expression", "reference_expression", "update_expression"):
            return "#text" if code.text.startswith("typeof") else self.of(code.last)
        if code.type == "ternary_expression":
            return self.of(code["consequence"]) or self.of(code["alternative"])
        if code.type == "slice_expression":
            return self.of(code.first)
        if code.type == "index":
            found = _ELEMENT.fullmatch(_plain(self.of(code.first)))
            return found[found.lastindex or 0] if found and ".." not in code.last.text else ""
        return self._of_member(code) if code.type in (*grammar.CALLS, "member") else ""

    def _of_binary(self, code: Code) -> str:
        sign, sides = grammar.operator(code).text, [self.of(code["left"]), self.of(code["right"])]
        is_choice = sign in ("||", "&&", "??") and not self._module.dialect.typed
        if grammar.sign_level(sign) <= 4 and not is_choice:
            return "#bool"
        for kind in ("text", "float"):
            if own := [side for side in sides if kind_of(side) == kind]:
                return max(own)
        return max(sides) or ("" if is_choice or sign == "+" else "#number")

    def _of_member(self, code: Code) -> str:
        name, module = grammar.name_of(code), self._module
        if code.type == "member":
            field = module.variables.field(name.text)
            return self.of_variable(field) if field else "#number" * (name.text == "length")
        is_conversion = module.dialect.converts_by_call and kind_of(name.text) != "other"
        if code.type == "new_expression" or is_conversion:
            return name.text
        for symbol in module.meant(name)[:1]:
            return result_of(module.function(symbol))
        if grammar.receiver(code).text in ("math", "Math") and name.text[:2] != "Is":
            return module.dialect.results.get("math", "#number")
        if name.text in ("min", "max", "abs", "clone", "slice", "make"):
            own = grammar.receiver(code) or code["arguments"].first
            return own.text if name.text == "make" else self.of(own)
        if name.text == "len":
            return module.dialect.results.get("len", "#number")
        return next((own for own, names in _RESULTS.items() if re.fullmatch(names, name.text)), "")

    def _of_variable(self, variable: Variable) -> str:
        if variable.type:
            return variable.type
        name = self._module.code_at(variable.start)
        holder = name.parent.parent if name.parent.type == "expression_list" else name.parent
        value = holder["value"] or holder["right"]
        if value.type == "expression_list":
            is_paired = len(value.parts) == len(name.parent.parts)
            value = value.parts[name.parent.parts.index(name)] if is_paired else NOTHING
        if value.type == "range_expression" and holder.type in grammar.LOOPS:
            return "#number"
        # A field or a global may be given its value from itself.
        is_plain = variable.kind == "local" and not variable.is_global
        if variable.value and (is_plain or value.type in grammar.LITERALS):
            own = self.of(value)
            if own and own != "#null":
                return own
        return type_named(variable) or self._by_use(variable)

    def _by_use(self, variable: Variable) -> str:
        code = self._module.data[variable.scope.start : variable.scope.stop][:20_000]
        name = rf"(?<![\w.]){re.escape(variable.name)}\b"
        for own, pattern in (
            ("#number", rf"{name} ?([*/%<>-][= ]|\+\+|--|\+ 1)|[^=/][*/%<>-]=? {name}(?![.(\[])"),
            ("#text", rf"{name}\.(trim|split|to(Lower|Upper)|starts|ends|replace|char|match)"),
            ("#sequence", rf"{name}\.(push|map|filter|reduce|forEach|join|some|every|sort)\("),
        ):
            if re.search(pattern, code.decode(errors="ignore")):
                return own
        return ""
