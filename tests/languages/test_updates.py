"""Whole updates of tests with each runner but pytest, and with its snapshot plugins."""

import pytest

from tests.languages.shops import RUST, TOOLS, install, package
from tests.updates import after, update, with_crlf

SHOP = """
    export class Refused extends Error {}
    export const FEE = «5¦6»;
    export const total = (price) => price + FEE;
    export const label = (price) => `«Total¦Sum»: ${total(price)}`;
    export const order = async () => ({ id: 7, fee: FEE«¦, rush: false» });
    export const notify = (send) => send("fee", { fee: FEE });
    export const State = { Open: "open", Paid: "paid" };
    export const state = () => State.«Open¦Paid»;
    export const isCheap = () => FEE < 6;
    export function pay() { throw new «Error¦Refused»("«Bad¦Wrong» amount"); }
"""
EXPECTING = """
    HEAD
    import { Refused, State, isCheap, label, notify, order, pay, state, total } from './shop.js';

    const FREE = «5¦6»;
    function check(price, expected) {
      expect(total(price)).toBe(expected);
    }

    test('several', async () => {
      expect(total(0)).toBe(FREE);
      expect(total(1) / 3).toBeCloseTo(«2¦2.33»);
      expect(label(1)).toContain('«Total: 6¦Sum: 7»');
      expect(label(1)).toMatch(/^«Total¦Sum»: \\d$/);
      expect(isCheap()).toBe«Truthy¦Falsy»();
      await expect(order()).resolves.toEqual({ id: expect.any(Number), fee: «5¦6, rush: false» });
      expect(await order()).toMatchObject({ fee: «5¦6» });
      expect(pay).toThrow('«Bad¦Wrong» amount');
      expect(state()).toBe(State.«Open¦Paid»);
      check(10, «15¦16»);
      check(20, «25¦26»);
      const send = MOCK.fn();
      notify(send);
      expect(send).toHaveBeenCalledWith('fee', { fee: «5¦6» });
    });

    test.each([
      [1, «6¦7»],
      [2, «7¦8»],
    ])('%i costs %i', (price, expected) => {
      expect(total(price)).toBe(expected);
    });

    test.each`
      price | text
      ${1}  | ${'«Total: 6¦Sum: 7»'}
      ${2}  | ${'«Total: 7¦Sum: 8»'}
    `('label of $price', ({ price, text }) => {
      expect(label(price)).toBe(text);
    });

    test('snapshot', () => {
      expect(total(1)).toMatchSnapshot();
      expect(total(2)).toBe(«7¦8»);
      expect(total(3)).toMatchInlineSnapshot(`«8¦9»`);
      expect([total(4)]).toMatchInlineSnapshot(`
        [
          «9¦10»,
        ]
      `);
    });

    test('steady', () => {
      expect(new Refused('no').message).toMatchSnapshot();
    });
"""
SNAPSHOTS = """
    // HEAD

    exports[`snapshot 1`] = `«6¦7»`;

    exports[`steady 1`] = `"no"`;

    exports[`unused 1`] = `1`;
"""
RUNNERS = {
    "vitest": (
        "vitest run",
        "import { expect, test, vi } from 'vitest';",
        "Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html",
    ),
    "jest": (
        "NODE_OPTIONS=--experimental-vm-modules jest",
        "import { jest } from '@jest/globals';",
        "Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
    ),
}


@pytest.mark.parametrize("runner", RUNNERS)
def test_expectations_and_snapshots(project, runner):
    install(project, runner)
    script, head, banner = RUNNERS[runner]
    mock = "vi" if runner == "vitest" else "jest"
    tests = {
        ".gitignore": "node_modules\n",
        "package.json": package(script, type="module"),
        "shop.test.js": EXPECTING.replace("HEAD", head).replace("MOCK", mock),
        "__snapshots__/shop.test.js.snap": SNAPSHOTS.replace("HEAD", banner),
    }
    if runner == "vitest":
        tests = {name: with_crlf(text) for name, text in tests.items()}
    assert not update(project, {"shop.js": SHOP}, tests).failures


def test_syrupy_and_inline_snapshot(project, monkeypatch):
    monkeypatch.setenv("REGREEN_PYTHON", str(TOOLS / "snapshots/bin/python"))
    monkeypatch.delenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD")
    monkeypatch.setenv("CI", "true")
    tests = {
        "test_shop.py": """
            from inline_snapshot import snapshot
            import shop

            def test_stored(snapshot):
                assert shop.FEE == snapshot
                assert shop.FEE + 1 == «6¦7»

            def test_steady(snapshot):
                assert "no" == snapshot

            def test_inline():
                assert {"fee": shop.FEE, "id": 2} == snapshot({"fee": «5¦6», "id": 1 + 1})
        """,
        "__snapshots__/test_shop.ambr": """
            # serializer version: 1
            # name: test_steady
              'no'
            # ---
            # name: test_stored
              «5¦6»
            # ---
        """,
    }
    assert not update(project, {"shop.py": "FEE = «5¦6»\n"}, tests).failures


def test_node_assert(project):
    tests = """
        import assert from "node:assert/strict";
        import { test } from "node:test";
        import { Refused, isCheap, order, pay, total } from "./shop.js";

        test("all", async () => {
          assert.equal(«5¦6», total(0));
          assert.deepEqual(await order(), {
            id: 7,
            fee: «5¦6,
            rush: false»,
          });
          assert.ok(«¦!»isCheap());
          assert.throws(pay, { message: "«Bad¦Wrong» amount" });
          assert.throws(pay, /«Bad¦Wrong» amount/);
        });

        for (const { price, sum } of [{ price: 1, sum: «6¦7» }, { price: 2, sum: «7¦8» }]) {
          test(`total of ${price}`, () => assert.equal(total(price), sum));
        }
    """
    files = {"package.json": package("node --test", type="module"), "shop.test.js": tests}
    assert not update(project, {"shop.js": SHOP}, files).failures


def test_rust_within_the_source_file(project):
    source = """
        pub fn total(price: u32) -> u32 { price + FEE }
        const FEE: u32 = «5¦6»;

        #[cfg(test)]
        mod tests {
            use super::*;

            #[test]
            fn totals() {
                assert_eq!(total(0), 5u32);
                assert_eq!([5, 6], [0, 1].map(total));
            }
        }
    """
    files = {"Cargo.toml": RUST["Cargo.toml"], ".gitignore": "target\nCargo.lock\n"}
    assert not update(project, {"src/lib.rs": source}, files).failures
    expected = after(source).replace("5u32", "6u32").replace("[5, 6]", "[6, 7]")
    assert project.read("src/lib.rs") == expected
