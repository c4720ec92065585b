import re
from pathlib import Path

import pytest

from regreen_experts import languages
from regreen_experts.languages.shared.edits.weights import Weights, read_table

HOME = Path(languages.__file__).parent
SOURCES = {
    "python": ["python/edits/**/*.py", "shared/edits/rules.py"],
    "curly": ["shared/edits/curly/**/*.py", "shared/edits/rules.py", "*/edits.py", "rust/sugg*.py"],
}


@pytest.mark.parametrize("rules", SOURCES)
def test_the_table_has_a_row_for_each_name_in_the_rules_and_for_no_other(rules):
    text = "".join(path.read_text("utf-8") for glob in SOURCES[rules] for path in HOME.glob(glob))
    rows = set(Weights(rules).values)
    owners = {re.split("[.:]", name)[0] for name in rows}
    quoted = set(re.findall(r'"([a-z_]+[.:][a-z_]+)"', text))
    assert {name for name in quoted if re.split("[.:]", name)[0] in owners} <= rows
    for owner, _, fact in (name.partition(":") for name in rows - quoted):
        is_template = owner in ("case", "conversion", "wrapper")
        assert (fact if is_template else f'("{fact}",') in re.sub(
            r"\\\\", r"\\", re.sub(r"\(\s+", "(", text)
        )
        assert "." not in owner or owner in quoted


def test_every_weight_is_positive_and_has_one_row():
    rows = read_table()
    assert len({(row["rules"], row["name"]) for row in rows}) == len(rows)
    assert all(float(row["prior"]) > 0 < float(row["weight"]) for row in rows)


def test_a_fact_counts_for_its_rule_its_family_and_all():
    weights = Weights("none")
    weights.values |= {"a.b": 0.1, "a.b:raised": 2, "a:raised": 3, "*:long": 0.5, "c:raised": 7}
    assert weights.of_facts("a.b", (("raised", True), ("long", 2), ("other", 1))) == 1.5
    assert weights.of_facts("a.b", (("raised", False),)) == 1
    assert weights.ceiling("a") == 0.2
