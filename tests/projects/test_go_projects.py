"""Go as people have it: workspaces, modules beside the repository, build tags and odd titles."""

import socket

import pytest

from regreen_experts.runners.go.tags import missing_tags, tags_on
from tests.languages.shops import GO, under
from tests.languages.sitting import told

MEND = ("cart.go", "> 50", ">= 50")
CART = {name: GO[name] for name in ("go.mod", "cart.go")}
TILL_TEST = (
    GO["cart_test.go"]
    .replace('"testing"', '(. "example.invalid/shop"; "testing")')
    .replace("package shop", "package till")
)


def one_test(name, body, tag="", imports=""):
    return (
        f"//go:build {tag}\n\n" * bool(tag)
        + f'package shop\nimport ("testing"; {imports})\nfunc Test{name}(t *testing.T) {{{body}}}\n'
    )


def test_a_workspace_with_a_module_that_it_leaves_out(sit):
    work = 'go 1.21\n\nuse (\n\t./cart // the prices\n\t"./till"\n\t// ./apart\n)\n'
    till = {"go.mod": "module till\ngo 1.21\n", "till_test.go": TILL_TEST}
    shop = sit({"go.work": work} | under("cart", CART) | under("till", till) | under("apart", GO))
    free, run = "till/till_test.go::TestFreeFrom50", shop.run()
    assert told(run).keys() == {free, "apart/cart_test.go::TestFreeFrom50"}
    assert len(run.passed) == 2 and not shop.warnings
    assert shop.lines(free, "cart/cart.go") == [3, 4, 7]
    assert shop.run(free, edit=("cart/cart.go", *MEND[1:])).proves(free)


def test_a_module_outside_the_repository(sit, project):
    for name, text in under("lib/cart", CART).items():
        (path := project.root.parent / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    manifest = "module till\ngo 1.21\nrequire example.invalid/shop v0.0.0\n"
    # It climbs further than it must.
    way = f"../../{project.root.parent.name}/lib/cart"
    manifest += f"replace example.invalid/shop => {way}\n"
    run = sit({"go.mod": manifest, "till_test.go": TILL_TEST}).run()
    assert sorted(run.outcomes.values()) == ["failed", "passed"]


def test_a_named_test_gets_its_tags_and_keeps_the_users(sit):
    files = GO | {
        "slow_test.go": one_test("Slow", "t.Fail()", "slow && (fees || windows) && !quick"),
        "fees_test.go": one_test("Fees", "", "fees"),
        "quick_test.go": one_test("Slow", "", "!slow"),
    }
    shop = sit(files, env={"GOFLAGS": "-tags=fees"})
    assert shop.run("slow_test.go").outcomes == {"slow_test.go::TestSlow": "failed"}
    assert {"fees_test.go::TestFees", "quick_test.go::TestSlow"} < set(shop.run().passed)
    assert "slow_test.go::TestSlow" not in shop.session.collected(None, [])


def test_a_patch_is_tried_on_tagged_tests_which_reach_nothing_real(sit, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as database:
        stores = f"""
            os.WriteFile("{tmp_path}/real", nil, 0o644)
            if _, err := net.Dial("tcp", "127.0.0.1:{database.getsockname()[1]}"); err != nil {{
                t.Fatal(err)
            }}
            Stock()
        """
        tagged = {
            "stock.go": "package shop\n\nfunc Stock() int {\n\treturn 1\n}\n",
            "slow_test.go": one_test("Slow", "if Shipping(25) != 5 { t.Fail() }", "slow"),
            "apart/db_test.go": one_test("Apart", "Stock := t.Fail; Stock()", "integration"),
            "db_test.go": one_test("Stores", stores, "integration", '"net"; "os"'),
        }
        shop = sit(GO | tagged)
        mended = shop.run(edit=MEND)
        assert (len(mended.passed), mended.failures, mended.gaps) == (2, (), ())
        wrong = shop.run(edit=("cart.go", "> 50", "> 50 || total%25 == 0 && total > 0"))
        assert list(told(wrong)) == ["slow_test.go::TestSlow"]
        [gap] = shop.run(edit=("stock.go", "1", "2")).gaps
        assert gap.startswith("db_test.go::TestStores may use the changed code")
        database.setblocking(False)
        with pytest.raises(BlockingIOError):
            database.accept()
    assert not (tmp_path / "real").exists()


def test_any_title_is_told_apart_and_can_run_alone(sit):
    titles = r'"a\x00b", "a\nb", "a.b", "a+b (c) [d", "x]|y\\", "größe 中", "\xff", "", "", "a.b"'
    titles += r', "p", "p/q", "/r//", "s::t", "--- FAIL: u"'
    body = f"for _, own := range []string{{{titles}}} {{ t.Run(own, func(t *testing.T) {{}}) }}"
    shop = sit(CART | {"odd_test.go": one_test("Odd", body)})
    tests = shop.run().passed
    assert len(tests) == 15
    for some in (tests[::2], tests[1::2]):
        assert set(some) <= set(shop.run(*some).passed) < set(tests)


@pytest.mark.parametrize(
    ("head", "missing"),
    [
        ("// Licence\r\n\r\n//go:build a && !b\r\n\r\n", ("a",)),
        ("/* Licence */\n// +build a,linux b,c\n// +build on\n\n", ("a",)),
        ("//go:build linux || a\n", ()),
        ("//go:build go1.21 && race\n", ()),
        ("//go:build ignore\n", ()),
        ("//go:build (a &&\n", ()),
        ("package shop\n//go:build a\n", ()),
    ],
)
def test_the_tags_that_a_file_needs(head, missing):
    assert missing_tags(f"{head}package shop\n", ["on"]) == missing


def test_the_tags_that_are_on(tmp_path):
    (stored := tmp_path / "env").write_text("GOFLAGS=-mod=mod -tags=a,b\n")
    assert tags_on([], {"GOENV": str(stored)}) == ["a", "b"]
    assert tags_on(["-tags", "c d", "-args", "-tags=e"], {"GOFLAGS": "-tags=a"}) == ["c", "d"]
