"""DebugMind's cases, from its JSON export or its Markdown."""

import re
from collections.abc import Callable, Mapping
from typing import Any, get_args

from regreen_memory.notes.blocks import blocks, fenced
from regreen_memory.notes.fields import keyed, note_of, texts, word
from regreen_memory.notes.note import CAUSE, FIX, Note, Severity, body_of
from regreen_memory.notes.symptom import Symptom

ReadLog = Callable[[str], tuple[Symptom, ...]]

HEADER = re.compile(r"(?im)^\s*>\s*\**case_id\b")
_SECTIONS = {
    "environment": "environment|环境",
    "symptoms": "symptom|症状",
    "error_log": "error log|错误日志",
    "root_cause": "root cause|根因",
    "diagnosis_steps": "diagnosis|诊断|排查",
    "fix_suggestion": "fix|修复",
    "tags": "tag|标签",
}
_FOOTER_KEYS = (
    r"verified|verification_notes|hit_count|last_used(?:_at)?|(?:created|updated)(?:_at)?"
    r"|superseded_by|similar_cases?(?:_ids)?|version|links|last_verified_at|reverify_\w+"
)
_FOOTER = re.compile(rf"(?i)\s*(?:[-*] +|>\s*)?\**(?:{_FOOTER_KEYS})\**\s*:")
_OPEN = ("open", "in_progress", "investigating", "unresolved")


def note_from(case: Mapping[str, Any], read_log: ReadLog) -> Note:
    """`case` is `keyed`."""
    steps = case.get("diagnosis_steps") or ""
    if isinstance(steps, list):
        steps = "\n".join(f"{at}. {step}" for at, step in enumerate(steps, 1))
    log = str(case.get("error_log", "")).strip()
    symptoms = read_log(log)
    whole = log and [symptom.message for symptom in symptoms] != [log]
    sections = {
        "Symptoms": case.get("symptoms", ""),
        CAUSE: case.get("root_cause", ""),
        "Diagnosis": steps,
        FIX: case.get("fix_suggestion", ""),
        "Verification": case.get("verification_notes", ""),
        "Log": fenced(log[-20_000:], "text") if whole else "",
    }
    severity = word(case.get("severity", ""))
    environment = case.get("environment")
    is_open = word(case.get("status", "")) in _OPEN or not sections[FIX]
    links = {"variant": case.get("similar_case_ids"), "superseded_by": case.get("superseded_by")}
    fields = {
        "id": _id(case.get("id", "")),
        "kind": "case",
        "title": case.get("title"),
        "body": body_of("", {k: _prose(v) for k, v in sections.items()}, symptoms=symptoms),
        "status": "unresolved" if is_open else "active",
        "severity": severity if severity in get_args(Severity) else None,
        "tags": case.get("tags"),
        "environment": {k: str(v) for k, v in environment.items()}
        if isinstance(environment, dict)
        else None,
        "source": "DebugMind",
        "created": case.get("created_at") or case.get("created"),
        "updated": case.get("updated_at") or case.get("updated"),
        # There, false only says that nobody has looked.
        "verified": word(case.get("verified", "")) in ("true", "yes", "1") or None,
        "links": {key: list(map(_id, texts(ids))) for key, ids in links.items() if ids},
    }
    return note_of(keyed(fields))


def case_in(markdown: str) -> dict[str, Any]:
    """The fields that the JSON export would have."""
    case: dict[str, Any] = {}
    sections: dict[str, list[str]] = {}
    for block in blocks(markdown):
        case.setdefault("title", "".join(block.outline[:1]))
        heading = "".join(block.outline[1:2])
        key = next((k for k, names in _SECTIONS.items() if re.search(names, heading, re.I)), "")
        if block.language is not None:
            text = block.text if key == "error_log" else fenced(block.text, block.language)
        else:
            kept = []
            for line in block.text.split("\n"):
                if HEADER.match(line) or _FOOTER.match(line):
                    case |= keyed(dict(map(_pair, line.split("|"))))
                elif not re.fullmatch(r"\s*-{3,}\s*", line):
                    kept.append(line)
            text = "\n".join(kept).strip()
        # A section that we don't know is kept with the symptoms.
        sections.setdefault(key or "symptoms", []).append(text)
    case = {key: value for key, value in case.items() if word(value) not in ("none", "never", "_")}
    case |= {key: "\n\n".join(filter(None, own)) for key, own in sections.items()}
    settings = (_pair(line) for line in case.get("environment", "").split("\n") if ":" in line)
    similar = case.get("similar_case_ids") or case.get("similar_cases", "")
    return keyed(
        case
        | {
            "id": case.get("case_id"),
            "environment": dict(settings),
            "tags": re.findall(
                r"[^\s,，、`*#-](?:[^,，、`\n#]*[^\s,，、`#])?", case.get("tags", "")
            ),
            "similar_case_ids": re.findall(r"[\w-]+", similar),
        }
    )


def _pair(item: str) -> tuple[str, str]:
    key, _, value = item.partition(":")
    return key.strip(" \t>-*`"), value.strip(" \t*`")


def _prose(value: object) -> str:
    return "\n".join(f"- {item}" for item in value) if isinstance(value, list) else str(value)


def _id(value: object) -> str:
    return re.sub(r"\W+", "-", str(value)).strip("-")[:60]
