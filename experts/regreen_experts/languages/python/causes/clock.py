"""Sets back the clock of the process that imports a file."""

from regreen_experts.core.sources import line_end, split_lines
from regreen_experts.languages.python.syntax import PYTHON
from regreen_experts.symbols import parse

READS_CLOCK = r"\.(today|now|utcnow|localdate)\b|\btime\.(time(_ns)?|gmtime|localtime|strftime)\b"

# The classes are changed in place, so that names which were imported earlier follow too.
_SHIFT = """
import ctypes, datetime, gc, time
if not hasattr(time, "regreen_time"):
    real = time.regreen_time = time.time
    now = time.time = lambda: real() - {seconds}
    time.time_ns = lambda: int(now() * 1e9)
    def shifted(read):
        return lambda when=None: read(now() if when is None else when)
    time.gmtime, time.localtime = shifted(time.gmtime), shifted(time.localtime)
    write = time.strftime
    time.strftime = lambda form, when=None: write(form, when or time.localtime())
    for kind, name, read in (
        (datetime.date, "today", lambda cls: cls.fromtimestamp(now())),
        (datetime.datetime, "now", lambda cls, tz=None: cls.fromtimestamp(now(), tz)),
        (datetime.datetime, "utcnow", lambda cls: cls.utcfromtimestamp(now())),
    ):
        gc.get_referents(kind.__dict__)[0][name] = classmethod(read)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
"""
_PREAMBLE = ("comment", "future_import_statement", "string")


def days_back(text: str, days: int) -> str:
    nodes = parse(PYTHON, text).root_node.named_children
    code = (
        node
        for node in nodes
        if node.type not in _PREAMBLE and [own.type for own in node.named_children] != ["string"]
    )
    if (first := next(code, None)) is None:
        return text
    lines = split_lines(text)
    statement = f"exec({_SHIFT.format(seconds=days * 86400)!r}, {{}}){line_end(text)}"
    lines.insert(first.start_point[0], statement)
    return "".join(lines)
