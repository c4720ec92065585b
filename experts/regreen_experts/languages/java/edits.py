"""The search's edits for Java: its dialect, its own slips, and answers to its compiler."""

import re
from collections.abc import Iterator

from regreen_experts.languages.shared.edits import Idea, Mutation
from regreen_experts.languages.shared.edits.curly import grammar
from regreen_experts.languages.shared.edits.curly.dialect import Dialect
from regreen_experts.languages.shared.edits.curly.kinds import Types
from regreen_experts.languages.shared.edits.curly.module import CurlyModule
from regreen_experts.languages.shared.edits.curly.search import CurlyEdits
from regreen_experts.languages.shared.edits.curly.site import CurlySite
from regreen_experts.languages.shared.edits.curly.weights import factor
from regreen_experts.languages.shared.edits.module import ParsedModule
from regreen_experts.symbols import Symbol

_MISMATCH = r"lossy conversion from (\w+) to (\w+)|types: (\S+) cannot be converted to (\S+)"
_PARSERS = {"int": "Integer.parseInt(@)", "double": "Double.parseDouble(@)"}


def _project_import(module: ParsedModule, symbol: Symbol) -> str:
    package = re.search(r"(?m)^package\s+([\w.]+)", module.index.sources.read(symbol.file))
    return f"import {package[1]}.{symbol.name};" if package else ""


DIALECT = Dialect(
    node_types={
        "number": "decimal_integer_literal decimal_floating_point_literal",
        "string": "string_literal",
        "character": "character_literal",
        "boolean": "true false",
        "null": "null_literal",
        "member": "field_access scoped_identifier",
        "index": "array_access",
        "declaration": "local_variable_declaration",
        "loop": "enhanced_for_statement while_statement do_statement",
        "block": "constructor_body",
        "switch_case": "switch_block_statement_group",
    },
    typed=True,
    strict=False,
    is_nullable=lambda spelled: spelled[:1].isupper() or "[" in spelled,
    empty={"text": "@.isEmpty()", "sequence": "@.isEmpty()", "array": "@.length == 0"},
    zeros={
        "int|long|short|byte|double|float": ("0",),
        "String": ('""', "null"),
        "boolean": ("false", "true"),
        "List<.*": ("List.of()",),
        "Optional<.*": ("Optional.empty()",),
        "void|": ("",),
        ".*": ("null",),
    },
    throw='throw new @("Invalid argument")',
    siblings="""min max, floor ceil round, round floor, anyMatch allMatch noneMatch,
        indexOf lastIndexOf, startsWith endsWith contains, toLowerCase toUpperCase,
        equals equalsIgnoreCase, compareTo compareToIgnoreCase, isEmpty isBlank, isPresent isEmpty,
        replace replaceAll replaceFirst, stripLeading stripTrailing strip, add subtract,
        multiply divide, addFirst addLast, removeFirst removeLast, pollFirst pollLast,
        getFirst getLast, peek poll pop, containsKey containsValue, keySet values, put putIfAbsent,
        addAll removeAll retainAll, isBefore isAfter isEqual, plusDays minusDays, plus minus,
        limit skip, takeWhile dropWhile filter, MAX_VALUE MIN_VALUE, HALF_UP HALF_DOWN HALF_EVEN,
        UP DOWN HALF_UP, FLOOR CEILING, ZERO ONE, TRUE FALSE, range rangeClosed, matches find,
        naturalOrder reverseOrder, isUpperCase isLowerCase, isLetter isDigit isLetterOrDigit,
        sin cos, log log10, floorDiv floorMod, toList toSet, HashMap LinkedHashMap TreeMap,
        HashSet LinkedHashSet TreeSet, isNull nonNull""",
    wrappers={
        "number": ("Math.abs(@)", "Math.max(0, @)"),
        "float": ("Math.abs(@)", "Math.round(@)"),
        "text": ("@.trim()", "@.toLowerCase()", "@.toUpperCase()"),
    },
    rewrites=(
        ("idioms.divide_as_float", r"\((double|float)\) \(([\w.()]+) / (.+)\)", r"(\1) \2 / \3"),
        ("idioms.round_first", r"\((int|long)\) \((.+)\)", r"(\1) Math.round(\2)"),
        ("idioms.floor_mod", r"([\w.()]+) % ([\w.()]+)", r"Math.floorMod(\1, \2)"),
        ("idioms.escape_separator", r"(.+\.split)\(\"([.|+*])\"\)", r'\1("\\\\\2")'),
        ("idioms.get_or_default", r"(.+)\.get\(([\w.]+)\)", r"\1.getOrDefault(\2, 0)"),
        ("idioms.decimal_of", r"new BigDecimal\(([\w.]+)\)", r"BigDecimal.valueOf(\1)"),
        ("idioms.swap_compared", r"([\w.()]+)\.compareTo\(([\w.()]+)\)", r"\2.compareTo(\1)"),
        ("idioms.reversed", r"(Comparator\.comparing\w*\(.+\))", r"\1.reversed()"),
    ),
    libraries={
        "java.util": """ArrayDeque ArrayList Arrays Collection Collections Comparator Deque HashMap
            HashSet Iterator LinkedHashMap LinkedHashSet LinkedList List Locale Map Objects Optional
            PriorityQueue Queue Set TreeMap TreeSet UUID NoSuchElementException Properties""",
        "java.util.stream": "Collectors IntStream Stream",
        "java.util.function": "BiFunction Consumer Function Predicate Supplier",
        "java.util.regex": "Matcher Pattern",
        "java.math": "BigDecimal BigInteger RoundingMode",
        "java.time": "Duration Instant LocalDate LocalDateTime",
        "java.io": "File IOException InputStream",
        "java.nio.file": "Files Path Paths",
    },
    library_import="import {path}.{name};",
    project_import=_project_import,
    unknown_name=r"symbol: +(?:variable|method|class) (\w+)|package (\w+) does not exist",
    has_implicit_this=True,
)


def _comparisons(site: CurlySite) -> Iterator[Idea]:
    """`==` where `equals` was meant."""
    for code in site.nodes("binary_expression"):
        left, sign, right = code["left"], code["operator"].text, code["right"]
        if sign not in grammar.EQUALITIES or right.type == "null":
            continue
        kinds = {site.types.kind(left), site.types.kind(right)}
        is_boxed = any(site.types.of(side)[:1].isupper() for side in (left, right))
        first, last = (right, left) if right.type == "string" else (left, right)
        is_primitive = re.fullmatch(r"[a-z]+|#(?!text).*", site.types.of(first))
        if (is_boxed or kinds <= {"text", ""}) and not is_primitive:
            fit = factor(
                "comparisons:maybe_no_text", 0 if "text" in kinds else 1 if is_boxed else 2
            )
            call = f"{grammar.tight(first.text)}.equals({last.text})"
            yield site.replace(
                "comparisons.equals", code, call if sign == "==" else f"!{call}", fit
            )


def _operators(site: CurlySite) -> Iterator[Idea]:
    for code in site.nodes("binary_expression"):
        if code["operator"].text == "/" and site.types.kind(code) != "float":
            yield site.replace(
                "operators.divide_as_float",
                code["left"],
                f"(double) {grammar.tight(code['left'].text)}",
            )


def _names(site: CurlySite) -> Iterator[Idea]:
    """A parameter that is set in place of the field of its name."""
    for code in filter(grammar.is_target, site.nodes("identifier")):
        own = site.variable(code)
        if own and own.kind == "parameter" and site.module.variables.field(own.name):
            yield site.replace("names.field_for_parameter", code, f"this.{own.name}")


def _conversions(module: CurlyModule, line: int, message: str) -> Iterator[Mutation]:
    types = Types(module)
    for found in re.finditer(_MISMATCH, message):
        given, wanted = (own.rpartition(".")[2] for own in found.groups() if own)
        template = "String.valueOf(@)" if wanted == "String" else f"({wanted}) @"
        template = _PARSERS.get(wanted, template) if given == "String" else template
        for code in module.on_line(line):
            is_given = code.parent.type in ("return_statement", "argument_list")
            is_right = code.role == "right" and code.parent.type in grammar.ASSIGNMENTS
            is_assigned = is_right or code.role == "value"
            if (is_given or is_assigned) and code.type not in grammar.LITERALS:
                fit = types.fit(types.of(code), given)
                yield module.change("errors.cast", code, grammar.filled(template, code.text), fit)


_RULES = {"comparisons": _comparisons, "operators": _operators, "names": _names}
EDITS = CurlyEdits("java", DIALECT, _RULES, (_conversions,))
