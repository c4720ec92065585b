"""Disks that fill up or turn read-only in the middle of a repair. They are real, and bind root."""

import json
import os
from pathlib import Path

import pytest

from tests.faults.shop import fill, messages

ADD = ("memory", "add", "--kind", "pitfall", "--title", "Prices are in cents")


def remount(folder, how):
    return f"mount -o remount,{how} {folder}"


@pytest.mark.parametrize("moment", ["fresh-passing", "warm-failing"])
def test_the_disk_of_the_copies_fills_up(shop, small_disk, moment):
    small_disk(shop.temp)
    shop.open().from_outside(moment, fill(shop.temp))
    done = shop.project.cli("fix")
    [message] = messages(done)
    assert done.returncode == 2
    assert "No space left" in message and "TMPDIR" in message
    (shop.temp / "filler").unlink()
    shop.assert_unharmed()
    assert len(shop.project.json("memory", "list")["notes"]) == 1


@pytest.mark.parametrize("cause", ["No space left", "Read-only file system"])
def test_the_project_cannot_be_written(shop, small_disk, cause):
    small_disk(shop.root)
    is_full = cause == "No space left"
    read_only = f"os.system({remount(shop.root, 'ro')!r})"
    shop.open().from_outside("fresh-cured", fill(shop.root) if is_full else read_only)
    answer = shop.project.json("fix", "--apply")
    assert (answer["status"], answer["applied"], answer["warnings"]) == ("error", False, [])
    assert cause in answer["message"] and "shop.py" in answer["message"]
    assert "+    return price + tax" in answer["diff"]
    for command in (ADD, ("memory", "verify", "tax", "--wrong")):
        [message] = messages(shop.project.cli(*command))
        assert cause in message and "notes" in message
    if is_full:
        (shop.root / "filler").unlink()
    else:
        assert os.system(remount(shop.root, "rw")) == 0
    shop.assert_unharmed()
    shop.assert_the_next_run_works()


def test_a_full_disk_under_the_users_folders_costs_a_warning_and_not_the_fix(shop, small_disk):
    home = small_disk(Path(os.environ["REGREEN_HOME"]))
    shop.open().at("fresh-failing", fill(home))
    done = shop.project.cli("fix", "--json")
    assert json.loads(done.stdout)["status"] == "fixed"
    assert ["No space left" in message for message in messages(done)] == [True], done.stderr
    (home / "filler").unlink()
    shop.assert_unharmed()
    assert not list(home.rglob("*.staged"))
    shop.assert_the_next_run_works()
