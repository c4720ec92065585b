"""Seeded one-token edits in function bodies."""

import ast
import random

from tests.benchmarks.changes.changes import SLIPS


def slips(project, files, seed):
    """Each is a file, a line's number and the file's new text."""
    found = []
    for file in files:
        text = project.read(file)
        lines = text.splitlines(keepends=True)
        for number in sorted(_lines_in_functions(text)):
            for right, wrong in SLIPS.items():
                if right in lines[number - 1].partition("#")[0]:
                    found.append((file, number, right, wrong))
    random.Random(seed).shuffle(found)
    for file, number, right, wrong in found:
        text = project.read(file)
        lines = text.splitlines(keepends=True)
        lines[number - 1] = lines[number - 1].replace(right, wrong, 1)
        if _is_other_code(text, edited := "".join(lines)):
            yield file, number, edited


def _lines_in_functions(text):
    functions = (n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.FunctionDef))
    bodies = (own.body[bool(ast.get_docstring(own)) :] for own in functions)
    return {n for body in bodies if body for n in range(body[0].lineno, body[-1].end_lineno + 1)}


def _is_other_code(before, after):
    try:
        return ast.dump(ast.parse(before)) != ast.dump(ast.parse(after))
    except SyntaxError:
        return False
