"""Rust as people have it: workspaces, features, crates beside the repository, and nextest."""

import pytest

from regreen_experts.core.errors import RegreenError
from tests.languages.shops import RUST
from tests.languages.sitting import told


def crate(name, more=""):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "2021"\n{more}\n'


MONEY = "crates/money/src/lib.rs"
ADDS = f"{MONEY}::tests::adds_the_fee"
WORKSPACE = {
    "Cargo.toml": """
        [workspace]
        members = ["crates/*", "report"]
        default-members = ["crates/*"]
        exclude = ["fuzz"]
        resolver = "2"
        dependencies.money = { path = "crates/money" }
    """,
    ".cargo/config.toml": '[env]\nFEE = "3"\n[term]\nverbose = true\n',
    "crates/money/Cargo.toml": crate(
        "money",
        '[dependencies]\nrates.path = "../../../rates"\n[lib]\ndoctest = false\n'
        "[features]\nfees = []\ntips = []\nslow = []\n"
        '[[test]]\nname = "large"\nrequired-features = ["slow"]',
    ),
    MONEY: """
        pub fn total(price: i32, fee: i32) -> i32 {
            price - fee * rates::ONE
        }

        #[cfg(all(test, feature = "fees"))]
        mod tests {
            #[test]
            fn adds_the_fee() {
                assert_eq!(super::total(3, env!("FEE").parse().unwrap()), 6);
            }
        }

        #[cfg(feature = "tips")]
        mod tips;

        #[test]
        #[cfg(feature = "slow")]
        fn twos() { assert!(total(2, 2) != 2); }
    """,
    "crates/money/src/tips.rs": "#[test]\nfn größe() { assert!(false) }\n",
    "crates/money/tests/large.rs": "#[test]\nfn runs() { money::total(1 << 20, 1 << 20); }\n",
    "crates/till/Cargo.toml": crate(
        "till",
        "[lib]\ndoctest = false\ntest = false\n"
        '[dependencies]\nmoney = { workspace = true, features = ["fees"] }',
    ),
    "crates/till/src/lib.rs": "pub use money::total;\n",
    "report/Cargo.toml": crate("report", "[dependencies]\nmoney.workspace = true"),
    "report/src/lib.rs": "#[test]\nfn no_fee() { assert_eq!(money::total(7, 0), 7); }\n",
    "fuzz/Cargo.toml": crate("fuzz", '[dependencies]\nnot-installed = "1"'),
    "fuzz/src/main.rs": "fn main() {}\n",
}


def test_a_workspace_with_features_and_members_that_its_suite_leaves_out(sit, project):
    (rates := project.root.parent / "rates/src").mkdir(parents=True)
    (rates / "lib.rs").write_text("pub const ONE: i32 = 1;\n")
    rates.with_name("Cargo.toml").write_text(crate("rates"))
    shop = sit(WORKSPACE)
    assert shop.run().outcomes == shop.run(ADDS).outcomes == {ADDS: "failed"}
    tips = "crates/money/src/tips.rs"
    assert told(shop.run(tips)) == {f"{tips}::größe": ("panic", f"{tips}:2")}

    assert shop.run(MONEY).outcomes == {ADDS: "failed"}

    mended = shop.run(edit=(MONEY, "price - fee", "price + fee"))
    assert (mended.outcomes, mended.gaps, shop.warnings) == ({ADDS: "passed"}, (), [])
    wrong = shop.run(edit=(MONEY, "price - fee", "price * fee - fee"))
    assert wrong.passed == [ADDS]
    left_out = {f"{MONEY}::twos", "crates/money/tests/large.rs::runs", "report/src/lib.rs::no_fee"}
    assert told(wrong).keys() == left_out


NEXTEST = RUST | {
    ".config/nextest.toml": """
        [profile.default]
        default-filter = "not test(by_hand)"

        [profile.ci]
        retries = 1
    """,
    "src/lib.rs": """
        pub mod cart;

        /// ```
        /// assert_eq!(shop::one(), 1);
        /// ```
        pub fn one() -> u32 { 1 }

        #[test] fn aborts() { std::process::abort() }
        #[test] fn by_hand() {}
        #[test] #[ignore] fn ignored() {}
        #[test] fn zögert() { assert_eq!(std::env::var("NEXTEST_ATTEMPT").unwrap(), "2") }
    """,
}


def test_nextest_keeps_its_profile_filter_and_retries(sit):
    shop = sit(NEXTEST, test_args="--profile ci --fail-fast", test_timeout=5)
    free, run = "src/cart.rs::tests::free_from_50", shop.run()
    assert told(run) == {free: ("panic", "src/cart.rs:14"), "src/lib.rs::aborts": ("Crash",)}
    assert set(run.passed) == {
        "src/cart.rs::tests::other_totals",
        "src/lib.rs::zögert",
        "src/lib.rs::one[doctest]",
    }
    assert run.complete and run.outcomes["src/lib.rs::ignored"] == "skipped"
    assert shop.run("src/lib.rs::by_hand").passed == ["src/lib.rs::by_hand"]
    edits = [("src/cart.rs", "> 50", new) for new in ("> 0 { loop {} } if true", ">= 50")]
    assert shop.passes([free], *edits) == [False, True]
    broken = shop.run(edit=("src/cart.rs", "if total", "if totl"))
    assert list(told(broken).values()) == [("CompileError", "src/cart.rs:2")]


def test_nextest_is_missing(sit, monkeypatch):
    monkeypatch.setattr("regreen_experts.runners.cargo.nextest.Nextest.is_there", lambda _: False)
    with pytest.raises(RegreenError, match="need `cargo-nextest`"):
        sit(RUST, runner="nextest").run()
