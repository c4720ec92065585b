"""Seeded damage to what our parsers read. Each gives a result or its own error, and no other."""

import random

JUNK = (
    *"()[]{}\"'`\\:#@*&!|>-_=,;\t\n\r\f\0 好😀\x1b\x85\u2028\ufeff",
    *("\n\n", "```", '"""', "---\n", "\n- ", "? ", "&a ", "*a", "\\ud800", "\\Uffffffff"),
    *("9" * 5000, "1e999", "nan", "../", "@@", "<<<<<<< SEARCH\n", "=======\n", "\nE   "),
)


def damaged(text, count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        own = text
        for _ in range(chance.randint(1, 4)):
            at, size = chance.randrange(len(own) + 1), chance.choice([0, 0, 1, 3, 30])
            other = chance.randrange(len(text))
            piece = chance.choice([*chance.choices(JUNK, k=3), "", text[other : other + 40]])
            own = own[:at] + piece + own[at + size :]
        yield own


def share_read(parse, inputs, error):
    """A test in which everything or nothing is read would show little."""
    results = []
    for each in inputs:
        try:
            parse(each)
            results.append(1)
        except error:
            results.append(0)
        except Exception as unexpected:
            unexpected.add_note(f"On {each!r:.3000}")
            raise
    return sum(results) / len(results)
