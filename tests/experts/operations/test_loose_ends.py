"""Names that nothing binds yet, and names that nothing uses yet."""

import pytest

from tests.experts.operations.changes import HalfDone

SHOWN = {
    "import": {
        "shop/tax.py": "«|RATE = 2\n»LIMIT = 9\n",
        "shop/cart.py": """
            from shop.tax import LIMIT⟦|, RATE⟧

            def total(net):
                return min(LIMIT, net«| * RATE»)
            """,
    },
    "import of a module": {
        "shop/__init__.py": "",
        "shop/rates.py": "VAT = 2\n",
        "shop/tax.py": "",
        "shop/cart.py": "from shop import ⟦|rates, ⟧tax\n\nGROSS = «2|rates.VAT», tax\n",
    },
    "standard import": """
        import os
        ⟦|import re
        ⟧
        def words(text):
            return «text.split(os.sep)|re.split(os.sep, text)»
        """,
    "module that is asked for a member": """
        import os
        ⟦|import sys
        ⟧
        FROZEN = «os.sep|getattr(sys, "frozen", os.sep)»
        """,
    "assignment in the other branch": """
        class Signer:
            def __init__(self, key):
                if isinstance(key, list):
                    «self.keys|keys» = key
                else:
                    ⟦self.keys|keys⟧ = [key]«|
                self.keys = tuple(keys)»
        """,
    "standard name that is spelled like a built-in": """
        ⟦|from collections.abc import Callable
        ⟧from typing import Optional

        Hook = «Optional[object]|Optional[Callable]»
        """,
    "parameter": """
        def save(row⟦|, force=False⟧):
            «|if force:
                row.clear()
            »return row

        save({}), save({}«|, force=True»)
        """,
    "parameter like its sibling": """
        def load(path«|, mode: str = "r"»):
            return read(path«|, mode=mode»)

        def read(path⟦|, mode: str = "r"⟧):
            return open(path«|, mode»)

        read("a")
        """,
    "optional parameter": """
        def find(rows, key⟦|=None⟧):
            «|if key is None:
                return rows
            »return rows[key]

        «|find([])»
        """,
    "parameter passed on": """
        def inner(text«|, width=8»):
            return text[:«8|width»]

        def outer(text«|, width=8»):
            return inner(text⟦|, width=width⟧)
        """,
    "option passed like the others": """
        def show(indent=0«|, compact=False»):
            return indent«|, compact»

        def run(options):
            return show(indent=options["indent"]⟦|, compact=options["compact"]⟧)
        """,
    "slots": """
        class Log:
            __slots__ = ("file", "lock"⟦|, "name"⟧)

            def __init__(self, file«|, name»):
                self.file = self.lock = file«|
                self.name = name»
        """,
    "field": """
        class Log:
            def __init__(self, file«|, name=""»):
                self.file = file  # open⟦|
                self._name = name⟧

            def title(self):
                return «self.file|self._name»
        """,
    "field in place of its default": """
        class Log:
            def __init__(self«|, key="time"»):
                self.rows = {}«|
                self._key = key»

            def stamp(self):
                return self.rows.pop(⟦"time"|self._key⟧)
        """,
    "constant": """
        «|NAMES = ("a", "b")
        »def known(name):
            return name in ⟦('a', 'b')|NAMES⟧
        """,
    "extracted function": """
        «|def _cents(price):
            return round(price * 100)

        »def total(price):
            return ⟦round(price * 100)|_cents(price)⟧ + 1
        """,
    "dead code": """
        «def prefix(text):
            return text[:3]

        |»def width(text):
            ⟦start = prefix(text)
            line = start.strip()
            |⟧return len(«line|text»)
        """,
    "binding of a variable": """
        def first(rows):
            for ⟦row|line⟧ in rows:
                return «row|line».strip()
        """,
    "value that the callers pass": """
        def literal(tokens«|, empty»):
            return tokens or ⟦"''"|empty⟧

        literal([]«|, "''"»)
        """,
    "indentation": """
        def run(rows):
            «|with lock:
                »for row in rows:
                «|    »check(row)
                ⟦|    ⟧for part in row:
                    ⟦|    ⟧send(part)
                «|    »keep(row)
        """,
    "variable that was split": """
        def group(rows):
            «valid = bool|first = len
            last = any»
            return join(rows, ⟦valid, valid|first, last⟧)
        """,
    "mixin": """
        «|class NameMixin:
            def name(self):
                return self.words[0]

        »class Column⟦|(NameMixin)⟧:
            words = ["a"]«
            def name(self):
                return self.words[0]|»
        """,
    "list": """
        class Parser:
            def __init__(self):
                self.level = 0⟦|
                self._open = []⟧

            def feed(self, word):
                «self.level += 1|self._open.append(word)»
        """,
}
GUESSED = {
    "flag": """
        def usage(name, required):
            «|is_bracketed = name.startswith("[")
            »if not required⟦| and not is_bracketed⟧:
                return f"[{name}]"
            return name
        """,
    "successor with other parameters": {
        "tokens.py": "def find(rows, at, what): ...\n«|def next_call(rows, at): ...\n»",
        "fix.py": """
            from tokens import «find|next_call»

            def fix(rows):
                return ⟦find(rows, 1, "(")|next_call(rows, 1)⟧
            """,
    },
    "statement that used a removed function": """
        «def audit(row):
            print(row)

        |»def save(row):
            ⟦audit(row)
            |⟧return row
        """,
    "variable from a removed function, with its readers": """
        «def cached(key): ...

        |»def load(key):
            ⟦hit = cached(key)
            if hit is not None:
                return hit
            |⟧return open(key)
        """,
    "condition with a removed import": """
        «from config import STRICT

        |»def save(row):
            ⟦if STRICT:
                check(row)
                if row:
                    log(row)|check(row)
            if row:
                log(row)⟧
            return row
        """,
    "set that a new loop fills": """
        def unique(rows):
            ⟦|seen = set()
            ⟧for row in rows:«|
                if row in seen:
                    continue
                seen.add(row)»
                yield row
        """,
    "definition with one new call among old ones": """
        def ⟦total|gross⟧(cart):
            return sum(cart)

        a = «total|gross»([])
        b = ⟦total|gross⟧([1])
        """,
}


def _files(case):
    return case if isinstance(case, dict) else {"code.py": case}


@pytest.mark.parametrize("name", SHOWN)
def test_what_the_change_shows_counts_as_finishing_it(project, saved, name):
    case = HalfDone(project, _files(SHOWN[name]), saved)
    assert case.recognises(case.check_guess())


@pytest.mark.parametrize("name", GUESSED)
def test_a_mere_guess_is_offered_and_not_vouched_for(project, name):
    case = HalfDone(project, _files(GUESSED[name]))
    assert not case.recognises(case.check_guess())


def test_an_edit_is_learned_from_a_converted_use(project, saved):
    files = {
        "store.py": """
            def load(path):
                return «read(path)|Document(read(path))»
            """,
        "a.py": """
            from store import load

            def first(path):
                return load(path)«|.rows»[0]
            """,
        "b.py": """
            from store import load

            def count(folder):
                return len(load(folder / "a")⟦|.rows⟧)
            """,
    }
    assert HalfDone(project, files, saved).check_guess()


@pytest.mark.parametrize(
    "text",
    [
        "def net(gross, rate):\n    return gross * «rate|2»\n",
        "def net(gross, rate):\n    return gross «-|+» rate\n",
        "def net(gross):\n    total = gross\n    return «total|totl»\n",
        "def hook(a«|, b»):\n    return a\n\nHOOKS = [hook]\n",
        "def net(pair):\n    «a = pair[0]|a, b = pair»\n    return a\n",
        "«|def offered():\n    return 1\n\n»def net():\n    return «1|2»\n",
        "def f(a):\n    «if a:\n        |»print(a)\n    len(a)\n    «if a:\n        |»repr(a)\n",
    ],
    ids=["behaviour", "operator", "typo", "callback", "unpacked", "public", "two blocks"],
)
def test_a_finished_change_has_no_loose_end(project, text):
    operations = HalfDone(project, {"code.py": text}).operations
    assert not [own.did for own in operations if own.is_breaking or own.is_loose_end]


def test_conditions_that_changed_places_are_no_edit_to_repeat(project):
    text = """
        def style(out, version, many):
            if «version < 3|many»:
                if «many|version < 3»:
                    out.append("multi")
            if many:
                out.append("form")
        """
    assert not HalfDone(project, {"code.py": text}).operations


def test_a_swap_of_two_variables_is_not_cancelled_by_renaming_one(project):
    text = """
        def price(net, tax):
            gross = net + tax
            return «gross|net»
        """
    operations = HalfDone(project, {"code.py": text}).operations
    assert not [each for own in operations for each in (*own.leftovers, *own.guesses) if each.edits]
