"""Transcripts as a coding assistant writes them, and a scripted reader of them."""

import json
import re
import uuid


def line(root, type, content, **fields):
    entry = {
        "type": type,
        "message": {"role": type, "content": content},
        "uuid": str(uuid.uuid4()),
        "timestamp": "2026-03-01T10:00:00.000Z",
        "cwd": str(root),
    }
    return json.dumps(entry | fields, ensure_ascii=False).encode() + b"\n"


def lesson(quote, kind="pitfall", title="", why=""):
    return {"quote": quote, "kind": kind, "title": title or quote, "why": why or quote}


def lessons(*found):
    return json.dumps({"lessons": found})


def reader(prompt):
    """Keeps the passages that start with `Beware:`, and makes a pitfall of each."""
    if "numbered passages" in prompt:
        return json.dumps({"keep": list(map(int, re.findall(r"\[(\d+)\] \w+: Beware:", prompt)))})
    return lessons(*map(lesson, re.findall(r"Beware: (.*)", prompt)))
