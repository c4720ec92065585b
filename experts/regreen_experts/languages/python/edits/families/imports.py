"""A missing or misspelt import."""

import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches

from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.python.names.modules import outermost
from regreen_experts.languages.python.syntax import IMPORTS, import_statement
from regreen_experts.languages.shared.edits import Code, Idea, Mutation, likeness, shares
from regreen_experts.languages.shared.words import shared_start

STANDARD = {
    "collections": "defaultdict OrderedDict Counter deque namedtuple ChainMap",
    "collections.abc": "Iterable Iterator Mapping Sequence Callable Hashable",
    "contextlib": "contextmanager suppress closing ExitStack",
    "copy": "copy deepcopy",
    "dataclasses": "dataclass field asdict replace",
    "datetime": "datetime date time timedelta timezone",
    "decimal": "Decimal ROUND_HALF_UP InvalidOperation",
    "enum": "Enum IntEnum auto",
    "fractions": "Fraction",
    "functools": "partial reduce wraps lru_cache cache cached_property total_ordering",
    "io": "StringIO BytesIO",
    "itertools": "chain islice groupby product count cycle repeat zip_longest combinations"
    " permutations accumulate pairwise",
    "math": "sqrt floor ceil pi inf log gcd isclose",
    "operator": "itemgetter attrgetter",
    "pathlib": "Path PurePath",
    "statistics": "mean median",
    "textwrap": "dedent indent",
    "time": "time sleep",
    "typing": "Any Optional Union List Dict Tuple Set TypeVar NamedTuple Protocol Literal cast",
    "urllib.parse": "urlparse urljoin urlencode quote unquote",
    "uuid": "uuid4 UUID",
    "abc": "ABC abstractmethod",
}


def mutations(site: PythonSite) -> Iterator[Idea]:
    for name in sorted(site.clues.unknown_names):
        if "NameError" in site.clues.escaped and re.search(rf"\b{name}\b", site.root.text):
            for statement, weight in shares(factor("imports.add"), _imports(site, name)):
                edit = site.module.importing(statement)
                # It needs a fresh process, but is too likely to wait for that.
                yield Mutation(
                    (edit,), f"Add `{statement}`", site.suspect.score * weight, "imports.add"
                )
        for use in site.nodes("identifier"):
            if use.text == name and use.inside(*IMPORTS):
                yield from _respelt(site, use, name)


def _respelt(site: PythonSite, use: Code, name: str) -> Iterator[Idea]:
    for other in get_close_matches(name, _importable(site), n=4):
        yield site.replace("imports.respell", use, other, likeness(name, other))
        if use.parent.role == "name":
            everywhere = [c for c in site.module.nodes if c.text == name and not c.parts]
            edits = [site.module.edit(code.start, code.end, other) for code in everywhere]
            summary = f"Rename `{name}` to `{other}`"
            yield site.mutation("imports.rename", use, edits, summary, likeness(name, other))


def _imports(site: PythonSite, name: str) -> dict[str, float]:
    found = {
        f"from {m} import {name}": 1.0 for m, names in STANDARD.items() if name in names.split()
    }
    if name in sys.stdlib_module_names:
        found[f"import {name}"] = factor(
            "imports:module" if f"{name}." in site.root.text else "imports:bare_module"
        )
    project, folder = site.module.project, site.module.file.rpartition("/")[0]
    for file in project.index.files:
        if name not in project.index.read(file):
            continue
        outline = project.index.outline(file)
        for entry in outline.imports:
            relative = entry.module.startswith(".") and file.rpartition("/")[0] != folder
            if (entry.alias or entry.name or entry.module) == name and not relative:
                found[import_statement(entry)] = factor("imports:as_elsewhere")
        if outline.named(name) and file in project.files and file != site.module.file:
            found.setdefault(
                f"from {_module_name(site, file)} import {name}", factor("imports:of_project")
            )
    return found


def _module_name(site: PythonSite, file: str) -> str:
    """As the suspect's file would spell it."""
    target = file.removesuffix(".py").removesuffix("/__init__").split("/")
    here = site.module.file.split("/")[:-1]
    if any(entry.module.startswith(".") for entry in site.module.outline.imports):
        shared = shared_start(target, here)
        return "." * (1 + len(here) - shared) + ".".join(target[shared:])
    return ".".join(target[outermost(site.module.index.sources, target) :])


def _importable(site: PythonSite) -> set[str]:
    project = site.module.project
    names = {part for file in project.files for part in file.removesuffix(".py").split("/")}
    names |= set(re.findall(r"(?m)^(?:def |class |(?=\w+ =))(\w+)", site.module.neighbourhood))
    return names | sys.stdlib_module_names | set(" ".join(STANDARD.values()).split())
