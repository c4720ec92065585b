"""How the causes read the errors of Node, Jest and Vitest."""

import posixpath
import re
from collections.abc import Sequence

from regreen_experts.core.patch import Edit
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Frame
from regreen_experts.languages.shared.causes.rules import CauseRules, Libraries, Removal
from regreen_experts.symbols import SymbolIndex

_STANDARD = """assert async_hooks buffer child_process cluster console constants crypto dgram dns
    domain events fs http http2 https inspector module net os path perf_hooks process punycode
    querystring readline repl stream string_decoder timers tls tty url util v8 vm worker_threads
    zlib"""
_TYPE_CHECKS = """isBoolean isBuffer isDate isError isFunction isNull isNullOrUndefined isNumber
    isObject isPrimitive isRegExp isString isSymbol isUndefined"""
_REMOVALS = {
    **{f"util.{name}": Removal("23") for name in _TYPE_CHECKS.split()},
    "util.log": Removal("23", advice="Use `console.log`"),
    "util.print": Removal("12", advice="Use `console.log`"),
    "os.tmpDir": Removal("14", "os.tmpdir"),
    "crypto.createCipher": Removal("22", advice="Use `crypto.createCipheriv`"),
    "crypto.createDecipher": Removal("22", advice="Use `crypto.createDecipheriv`"),
}
# Jest gives each test file a `Date` of its own, so a preloaded script would not do.
_SHIFT = (
    "((g) => { if (g.regreenDate) return; const real = (g.regreenDate = g.Date);"
    " const now = () => real.now() - MILLISECONDS; g.Date = new Proxy(real, {"
    " construct: (_, a, kind) => Reflect.construct(real, a.length ? a : [now()], kind),"
    " apply: () => new real(now()).toString(),"
    ' get: (_, key) => (key === "now" ? now : real[key]) }); })(globalThis);'
)
_PREAMBLE = re.compile(r"""(?s)(#![^\n]*\n)?(\s|//[^\n]*\n|/\*.*?\*/|["']use \w+["'];?)*""")


def _new_module(sources: Sources, importer: str, module: str) -> str:
    if posixpath.isabs(module) or re.match(r"\w:", module):
        module = module.replace("\\", "/")
        path = module.removeprefix(f"{sources.root.as_posix()}/")
    elif module.startswith("."):
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), module))
    else:
        return ""
    suffix = posixpath.splitext(importer)[1]
    if re.search(r"\.[cm]?[jt]sx?$", path):
        path = re.sub(r"\.js$", ".ts", path) if suffix == ".ts" else path
    else:
        path += suffix
    return "" if path.startswith(("..", "/")) or ":" in path else path


def _days_back(text: str, days: int) -> str:
    found = _PREAMBLE.match(text)
    at = found.end() if found else 0
    shift = _SHIFT.replace("MILLISECONDS", str(days * 86_400_000))
    return f"{text[:at]};(0, eval)('{shift}');{text[at:]}"


def _renamed(index: SymbolIndex, places: Sequence[Frame], old: str, new: str) -> list[Edit]:
    """Only members of an imported module are followed."""

    def module_of(file: str, receiver: str) -> str:
        imports = (one for one in index.outline(file).imports if one.bound == receiver)
        return next((one.module.removeprefix("node:") for one in imports), "")

    found = index.only("javascript").references_to(old)
    uses = [(file, use, module) for file, use in found if (module := module_of(file, use.receiver))]
    lines = {(place.file, place.line) for place in places}
    modules = {module for file, use, module in uses if (file, use.line) in lines}
    owner, _, name = new.rpartition(".")
    edits = []
    for file, use, module in uses:
        if module in modules:
            end = use.byte + len(old.encode())
            start = index.read(file).encode().rindex(use.receiver.encode(), 0, use.byte)
            is_global = owner[:1].isupper() or owner == "console"
            edits.append(
                Edit(file, start, end, new) if is_global else Edit(file, use.byte, end, name)
            )
    return edits


CAUSES = CauseRules(
    absences=(
        ("module", r"^\w*Error: Cannot find (?:module|package) ['\"](?P<name>[^'\"]+)"),
        ("module", r"^\w*Error: Failed to (?:load url |resolve import \")(?P<name>[^\s\"]+)"),
        (
            "export",
            r"The requested module '(?P<owner>[^']+)' does not provide an export named"
            r" '(?P<name>[\w$]+)'",
        ),
        (
            "export",
            r"Named export '(?P<name>[\w$]+)' not found\. The requested module '(?P<owner>[^']+)'",
        ),
        ("name", r"^TypeError: [^\n]*?(?P<name>[\w$]+)\)? is not a (?:function|constructor)"),
        ("name", r"^ReferenceError: (?P<name>[\w$]+) is not defined"),
    ),
    new_module=_new_module,
    rest_parameter=r"\.\.\.",
    stub=r"(?i)Error: not (yet )?implemented",
    reads_variable=r"\benv(?:\.|\[['\"`])",
    reads_clock=r"\bnew Date\b(?!\([^)])|\bDate\.now\b|\b(dayjs|moment|DateTime\.(now|local))\(\)",
    days_back=_days_back,
    libraries=Libraries(frozenset(_STANDARD.split()), _renamed, _REMOVALS),
)
