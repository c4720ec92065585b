"""What a few weeks of work leave behind in the demo's shop. Its runs are written, not run."""

from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from regreen.api.assistant import Assistant
from regreen_experts.evidence.results import Failure
from regreen_experts.learning.flywheel.drafts import Draft
from regreen_experts.learning.flywheel.kinds import Kind
from regreen_experts.pipelines.trajectory import Step, Suspected, Trajectory, Tried
from regreen_memory.notes.blocks import fenced
from tests.server.shop import FAILING, LOG, write_note

SHIPPING, DISCOUNT = "shop/pricing.py::shipping", "shop/pricing.py::discount"
EXPERT = """\
name: money
version: 1.2.0
type: repair
description: Prices, discounts and rounding.
trigger_keywords: [price, discount, rounding]
trigger_min_confidence: 0.5
pipeline: [locator, generator, verifier]
system_prompt: |
  Amounts are whole cents.

  - Round once, on the total, and in the customer's favour.
  - A limit such as `FREE_SHIPPING_FROM` includes its own value.
"""


def diff(old, new):
    head = "--- a/shop/pricing.py\n+++ b/shop/pricing.py\n@@ -14,2 +14,2 @@ shipping\n"
    return f"{head}-    {old}\n+    {new}\n         return 0\n"


LIMIT = "if goods > FREE_SHIPPING_FROM:"
RIGHT, WRONG = diff(LIMIT, "if goods >= FREE_SHIPPING_FROM:"), diff(LIMIT, "if goods > 4999:")


def furnish(shop):
    notes = _notes(shop)
    runs = _runs(shop, notes[:2])
    return {
        "notes": "./",
        "search": "./?q=shipping",
        "graph": "./graph",
        "diagnose": "./diagnose",
        "note": f"./notes/{notes[0]}?find=cents",
        "rejected": f"./notes/{notes[1]}",
        "runs": "./runs",
        "run": f"./runs/{runs[0]}",
        "experts": "./experts",
        "expert": "./experts/money",
        "draft": f"./experts/{_draft(shop, runs)}",
    }


def _notes(shop):
    def write(kind, title, body="", *at, **fields):
        return write_note(shop, kind, title, body, at, **fields).id

    case = write(
        "case",
        "An order of exactly 50.00 was charged for shipping",
        "## Root cause\n\nThe limit was compared with `>`, though the terms say *from* 50.00.\n\n"
        f"## Fix\n\nInclude the limit.\n\n{fenced(RIGHT, 'diff')}\n\n"
        f"## Failure\n\n{fenced(f'{FAILING}: assert 5495 == 5000', 'text')}",
        SHIPPING,
        tags=("shipping", "boundary"),
        severity="high",
    )
    rejected = write(
        "rejected_solution",
        "Compare with 4999 in place of the constant",
        f"## Tried\n\n{fenced(WRONG, 'diff')}\n\n## Why it was rejected\n\n"
        "Sales change the limit each season, and this copy would not follow.",
        SHIPPING,
    )
    cents = write("constraint", "Prices are whole cents", "Never a `float`, even in between.")
    floats = write("pitfall", "Round floats to two places", "Or totals drift.", DISCOUNT)
    twice = write("case", "A coupon took an order under the free shipping limit", "", SHIPPING)
    after = write("pitfall", "Shipping is worked out after the discount", "", "shop/checkout.py")
    lines = write("pitfall", "Adding an item twice makes two lines", "", "shop/cart.py::Cart.add")
    write("pitfall", "优惠券代码区分大小写，先转成大写再查找", "表单不会替你转换。", DISCOUNT)
    crash = {"title": "A list of coupons crashes checkout", "error_log": LOG}
    Assistant(shop).save(crash | {"root_cause": "The form sends a list."}, [DISCOUNT], [twice])
    Assistant(shop).verify(lines, False, "The page merges them.")
    shop.notes.verify(case, True)
    for link in (
        *((twice, "variant", case), (rejected, "fixed_by", case)),
        *((twice, "caused_by", after), (floats, "superseded_by", cents)),
    ):
        shop.notes.link(*link)
    cart = shop.root / "shop/cart.py"
    cart.write_text(cart.read_text().replace("quantity < 1", "quantity <= 0"))
    (shop.root / ".regreen/experts").mkdir()
    (shop.root / ".regreen/experts/money.yaml").write_text(EXPERT)
    return case, rejected


def _runs(shop, notes):
    steps = (
        Step(0.1, 1.6, "test", "Running the tests"),
        Step(1.7, 0.2, "cause", "The test is new, and the source is as it was."),
        Step(1.9, 0.5, "locate", "Tracing 1 failing test"),
        Step(2.4, 0.2, "memory", "Recalling 2 notes"),
        Step(2.6, 1.5, "search", "Tried 100 edits, 0 pass"),
        Step(4.1, 1.4, "search", "Tried 212 edits, 1 pass"),
        Step(5.5, 6.1, "model", "Asking for a rewrite of `shipping`"),
        Step(11.6, 1.8, "verify", "Running the other 11 tests"),
    )
    summary, proof = "Change `>` to `>=`", "1 failing test now passes, and the other 11 still pass."
    first = Trajectory(
        id="",
        started=datetime.now(UTC),
        seconds=13.4,
        pipeline="repair",
        status="fixed",
        message=proof,
        cause="bug",
        explanation="You wrote `test_fifty_exactly_ships_free` and left the source as it was.",
        summary=summary,
        diff=RIGHT,
        rung="model",
        expert="money",
        model="ollama:coder",
        tokens_read=1840,
        tokens_written=96,
        failures=(Failure(FAILING, "AssertionError", "assert 5495 == 5000"),),
        suspects=(
            Suspected(
                "shop/pricing.py", "shipping", 14, 0.71, ("only the failing test ends here",)
            ),
            Suspected("shop/checkout.py", "total", 7, 0.18, ("the test calls it",)),
        ),
        attempts=(
            Tried(
                "search", "Compare with 4999", "refused", "It was rejected before.", WRONG, False
            ),
            Tried("model", summary, "fixed", proof, RIGHT, True),
        ),
        steps=steps,
        notes=notes,
    )
    none = {"diff": "", "summary": "", "rung": None, "attempts": ()}
    ids = []
    for age, changes in enumerate((
        {"decision": "accepted"},
        {"status": "unverified", "pipeline": "doc", "words": "add docstrings to shop/cart.py"},
        {"status": "doubtful", "decision": "rejected", "reason": "The limit is a setting."},
        {"status": "diagnosed", "pipeline": "diagnose", "words": "totals are a cent off", **none},
        {"status": "unfixed", "message": "No fix found.", "seconds": 124.0, **none},
        *({"seconds": 14.0 + more} for more in range(4)),
    )):  # fmt: skip
        started = first.started - timedelta(hours=19 * age)
        run = replace(first, id=f"{started:%Y%m%d-%H%M%S}-a{age}", started=started, **changes)
        shop.runs.store.put(run)
        shop.experts.growth.wheel.note(run)
        ids.append(run.id)
    return ids


def _draft(shop, runs):
    about = {"name": "shop-repairs", "description": "Repairs in `shop/`.", "path": ""}
    expert = replace(shop.experts.registry.get("money"), origin="draft", **about)
    draft = Draft(
        *(expert, Kind("repair", files="shop/*"), (runs[0], *runs[-4:]), "ab"),
        detail="In the backtest it solved 5 of 5, and the incumbent 4.",
        ours={"a": True, "b": True, "c": False},
        theirs={"d": True, "e": False},
    )
    with shop.experts.growth.wheel._file.changing() as file:
        file.drafts.append(draft)
    return expert.name
