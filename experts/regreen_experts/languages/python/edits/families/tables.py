"""A list, set or dictionary with an entry missing, too many or out of order."""

import re
from collections.abc import Iterator
from itertools import pairwise

from regreen_experts.languages.python.edits import grammar
from regreen_experts.languages.python.edits.site import PythonSite
from regreen_experts.languages.python.edits.weights import factor
from regreen_experts.languages.shared.edits import NOTHING, Code, Idea, brief, likeness, shares

_LONGEST = 60


def mutations(site: PythonSite) -> Iterator[Idea]:
    for table in site.nodes(*grammar.DISPLAYS):
        entries = table.parts
        if not entries or grammar.is_target(table):
            continue
        types = grammar.is_list_of_types(table)
        for text, fit in shares(1, {} if types else _new_entries(site, table)):
            edit = site.module.edit(table.last.end, table.last.end, _separator(site, table) + text)
            yield site.mutation(
                "tables.add", table, [edit], f"Add {brief(text)} to {_name(table)}", fit
            )
        if not 1 < len(entries) <= _LONGEST:
            continue
        for entry in entries:
            summary = f"Remove {brief(entry.text)} from {_name(table)}"
            fit = factor("tables:mentioned", site.clues.mention(entry.text)) / len(entries)
            is_pair = table.type == "tuple" and len(entries) == 2
            if is_pair and not table.text.rstrip(") \r\n").endswith(","):
                kept = (entry.sibling(1) or entry.sibling(-1)).text
                yield site.replace("tables.remove", table, kept if types else f"({kept},)", fit)
                continue
            before, after = entry.sibling(-1), entry.sibling(1)
            span = (entry.start, after.start) if after else (before.end, entry.end)
            yield site.mutation("tables.remove", table, [site.module.edit(*span, "")], summary, fit)
        ordered = not types and table.type != "set" and table.parent.type != "comparison_operator"
        for one, other in pairwise(entry["value"] or entry for entry in entries if ordered):
            yield site.swap(
                "tables.swap", table, one, other, 1 / len(entries), f" in {_name(table)}"
            )
    for code in site.nodes("concatenated_string"):
        if code.parent.type in grammar.DISPLAYS:
            for part in code.parts[:-1]:
                summary = f"Add the missing comma after {brief(part.text)}"
                yield site.mutation(
                    "tables.comma", code, [site.module.edit(part.end, part.end, ",")], summary
                )
    for code in site.nodes("comparison_operator"):
        operator = {"==": "in", "!=": "not in"}.get(code["operators"].text)
        if operator and code.last.type in ("string", "integer", "attribute"):
            start = f"{code.first.text} {operator} ({code.last.text}"
            for text, fit in shares(1, _peers(site, [code.last], code.first)):
                yield site.replace("tables.one_of", code, f"{start}, {text})", fit)
    for call in site.nodes("call"):
        only = call["arguments"].first
        if grammar.callee(call) in ("startswith", "endswith") and only.type == "string":
            for text, fit in shares(1, _peers(site, [only], NOTHING)):
                yield site.replace("tables.affixes", only, f"({only.text}, {text})", fit)


def _name(table: Code) -> str:
    return brief(table.parent["left"].text if table.role == "right" else table.text)


def _separator(site: PythonSite, table: Code) -> str:
    indent = site.module.before(table.last)
    return ", " if indent.strip() else f",{site.module.line_end}{indent}"


def _new_entries(site: PythonSite, table: Code) -> dict[str, float]:
    if table.type != "dictionary":
        subject = table.parent.first if table.parent.type == "comparison_operator" else NOTHING
        return _peers(site, table.parts, subject)
    keys = _peers(site, [pair["key"] for pair in table.parts], NOTHING)
    values = {
        pair["value"].text: factor("entry:same_value") for pair in table.parts[:8] if pair["value"]
    }
    values |= _peers(site, [pair["value"] for pair in table.parts], NOTHING)
    found = {
        f"{k}: {v}": a * b * factor("entry:pair")
        for k, a in keys.items()
        for v, b in values.items()
        if k != v
    }
    for name in site.scope.names(table):
        key = name.removeprefix("self.").lstrip("_")
        if not re.search(rf"['\"]{key}['\"]", table.text):
            found[site.module.quoted(f'"{key}": {name}')] = factor("entry:variable") * (
                0.05 + site.clues.mention(key)
            )
    return found


def _named(site: PythonSite, name: str) -> float:
    return factor("entry:name") * factor("tables:mentioned", site.clues.mention(name))


def _peers(site: PythonSite, entries: list[Code], subject: Code) -> dict[str, float]:
    """What could stand beside these entries. `subject` is what they are compared with."""
    types = {entry.type for entry in entries}
    found: dict[str, float] = {}
    literals = dict.fromkeys(
        re.findall(r"""'[^'\n]{0,20}'|"[^"\n]{1,20}\"""", site.root.text), factor("entry:nearby")
    )
    literals |= dict.fromkeys(site.clues.literals, factor("entry:of_test"))
    literals |= {
        text: factor("entry:of_message")
        for text in site.clues.literals
        if text in site.clues.message
    }
    for visit in site.scope.visits:
        if visit.failing and (value := visit.variables.get(subject.text)) and len(value.text) < 30:
            literals[value.text] = factor("entry:compared")
    for text, weight in literals.items():
        if re.fullmatch(r"""'[^'"]*'|"[^'"]*\"""", text) and "string" in types:
            quote = next(entry.text[-1] for entry in entries if entry.type == "string")
            found[quote + text[1:-1] + quote] = weight
        elif text == "None" or (re.fullmatch(r"-?[\d.]+", text) and types & {"integer", "float"}):
            found[text] = weight
    for entry in entries[:_LONGEST]:
        if entry.type == "attribute":
            holder = entry.first.text
            used = site.module.members.get(holder.rpartition(".")[2], ())
            known = (*used, *site.scope.attributes(holder))
            found |= {f"{holder}.{name}": _named(site, name) for name in known}
            if holder == "self":
                found |= {field: _named(site, field) for field in site.scope.fields}
        elif entry.type == "identifier":
            kind = site.module.globals.get(entry.text)
            alike = [name for name, own in site.module.globals.items() if own == kind]
            names = alike or site.scope.variables(entry)
            found |= {n: _named(site, n) + likeness(n, entry.text) for n in names}
    present = {entry.text for entry in entries}
    return {text: weight for text, weight in found.items() if text not in present}
