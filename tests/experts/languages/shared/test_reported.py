"""Go, Rust and Java: the values come from a failure's message."""

import pytest

from regreen_experts.core.patch import apply_edits
from regreen_experts.core.sources import Sources
from regreen_experts.evidence.results import Failure, Frame
from regreen_experts.languages.assertions import AllAssertions
from regreen_experts.languages.shared.expectations.interface import Declined
from regreen_experts.symbols import SymbolIndex
from tests.updates import after, before

GO = "a_test.go", "package a\nfunc TestA(t *testing.T) {\n%s\n}\n"
RUST = "tests/a.rs", "#[test]\nfn a() {\n%s\n}\n"
JAVA = "src/test/java/ATest.java", "class ATest {\n@Test void a() {\n%s\n}}\n"


def updated(root, file, text, message, case=""):
    """The failure is on the last line of the test's body."""
    own = AllAssertions(SymbolIndex(Sources(root, {file: text}))).of(file)
    failure = Failure(f"{file}::a{case}", "", message, (Frame(file, text.count("\n") - 1),))
    edits = [edit for each in own.reported(failure) for edit in own.own_edits(each)]
    return apply_edits(text.encode(), edits).decode()


@pytest.mark.parametrize(
    ("language", "body", "message"),
    [
        (GO, 'if n := F(5); n != «5¦6» { t.Errorf("got %d, want «5¦6»", n) }', "got 6, want 5"),
        (GO, 'want := "«a¦b\\n»"\nif F() != want { t.Error() }', 'F() = "b\\n", want "a"'),
        (GO, "assert.Equal(t, «5¦6», F(5))", "Not equal: \n\texpected: 5\n\tactual  : 6"),
        (RUST, "assert_eq!(«5.0¦6.0», f(1));", "failed\n  left: 5.0\n right: 6.0"),
        (RUST, 'assert_eq!(f(), vec!["a", "«b¦c»"]);', '  left: ["a", "c"]\n right: ["a", "b"]'),
        (JAVA, "assertEquals(«5¦6»L, f(5));", "expected: <5> but was: <6>"),
        (JAVA, 'assertEquals("Fee «5¦6»", f());', "expected:<Fee [5]> but was:<Fee [6]>"),
        (JAVA, 'assertThat(f()).isEqualTo("«a¦b»");', '\nexpected: "a"\n but was: "b"'),
    ],
)
def test_a_plain_literal_follows(tmp_path, language, body, message):
    file, text = language[0], language[1] % body
    assert updated(tmp_path, file, before(text), message) == after(text)


def test_a_subtest_names_its_row_and_a_guess_is_declined(tmp_path):
    body = 'rows := []row{{"one", 1, 5}, {"and two", 2, «5¦6»}}\nif F(r.in) != r.want { t.Fail() }'
    file, text, message = GO[0], GO[1] % body, "expected 5, got 6"
    assert updated(tmp_path, file, before(text), message, "[and_two]") == after(text)
    with pytest.raises(Declined):
        updated(tmp_path, file, before(text), message)
