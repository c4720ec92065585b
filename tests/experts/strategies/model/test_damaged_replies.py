"""A damaged reply gives edits or is unusable."""

import re

import pytest

from regreen_experts.languages.shared.replies.reply import Unusable
from tests.experts.languages.python import test_replies
from tests.experts.languages.shared import test_curly_replies
from tests.fuzzing import damaged, share_read

CODE = {
    "m.py": test_replies.CART,
    "m.ts": test_curly_replies.TS,
    "m.go": test_curly_replies.GO,
    "m.rs": test_curly_replies.RUST,
    "M.java": test_curly_replies.JAVA,
}


def read_reply(file, reply):
    test_replies.after({file: CODE[file], "other.txt": ""}, reply)


@pytest.mark.parametrize("file", CODE)
def test_a_reply_with_code(file):
    fixed = re.sub("-(?!>)", "+", CODE[file])
    reply = f"Try this:\n```\n{fixed}```\nIt adds."
    assert 0.2 < share_read(lambda own: read_reply(file, own), damaged(reply, 60), Unusable) < 1


@pytest.mark.parametrize("file", ["m.py", "m.ts"])
def test_a_reply_that_is_too_deep_or_too_long(file):
    def reply(value):
        return f"```\n{CODE[file].replace('- tax', f'+ {value}')}```"

    read_reply(file, reply("(" * 50 + "tax" + ")" * 50))
    for value in ("(" * 3000 + "tax" + ")" * 3000, "tax" + " + 1" * 3000, "1" * 300_000):
        with pytest.raises(Unusable, match=r"nested too deeply|too long"):
            read_reply(file, reply(value))
