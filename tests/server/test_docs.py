"""The manual: its examples run or load, its links lead somewhere, and it leaves nothing out."""

import json
import os
import re
import shlex
import tomllib
from functools import cache
from itertools import pairwise, takewhile
from pathlib import Path
from unittest.mock import patch
from urllib.parse import unquote, urlsplit

import pytest
import typer
import yaml
from markdown_it import MarkdownIt

from regreen.cli import app
from regreen.lsp.handlers import COMMANDS as LSP_COMMANDS
from regreen.mcp.server import TOOLS
from regreen.settings import load_settings
from regreen.settings.keys import KEYS
from regreen_experts.core.errors import RegreenError
from regreen_experts.evaluation.cases import read_cases
from regreen_experts.registry.expert_file import read_expert
from regreen_memory import NoteError
from regreen_memory.notes import markdown

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
PAGES = sorted([*ROOT.glob("README*.md"), *DOCS.rglob("*.md")])
CLI = typer.main.get_command(app.app)

ONLY_PARSED = re.compile(
    # These need a model, or serve until they are stopped.
    r"^(run|learn (runs|transcripts)|expert grow|lsp|mcp|watch|web)\b"
    r"|--model[ =](?!none)|--expert|^$"
    # These take whole repairs, and `growth/test_eval.py` and `cli/test_ci.py` run them.
    r"|^eval (?!search)|--junit"
)
LOG = """
    Traceback (most recent call last):
      File "shop/cart.py", line 6, in total
        return self.price - self.tax
    TypeError: unsupported operand type(s) for -: 'int' and 'NoneType'
"""
SHOP = {
    "pytest.ini": "[pytest]\npythonpath = .\n",
    "shop/cart.py": """
        class Cart:
            def __init__(self, price, tax):
                self.price, self.tax = price, tax

            def total(self):
                return self.price - self.tax
    """,
    "tests/test_cart.py": """
        from shop.cart import Cart

        def test_total():
            assert Cart(7, 5).total() == 12
    """,
    "failure.log": LOG,
    "worker.log": LOG,
    "cases.yaml": "questions:\n  - text: refund is sent twice\n",
}


@cache
def tokens(page):
    blocks = MarkdownIt().enable("table").parse(page.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def fences(page, language):
    return [t.content for t in tokens(page) if t.type == "fence" and t.info == language]


def spans(page):
    return [token.content for token in tokens(page) if token.type == "code_inline"]


def rows(name):
    """The rows of a page's tables: for each cell, the pieces of code in it."""
    lines = (DOCS / name).read_text("utf-8").splitlines()
    cells = (re.split(r"(?<!\\)\|", line)[1:-1] for line in lines if line.startswith("|"))
    return [[re.findall(r"`([^`]+)`", cell) for cell in row] for row in cells]


def named_in(name):
    return {code for first, *_ in rows(name) for code in first}


def calls(script, program):
    """The arguments of each call of a program, up to any pipe or redirection."""
    lines = script.replace("\\\n", " ").splitlines()
    found = (shlex.split(line, comments=True) for line in lines if line.split()[:1] == [program])
    return [tuple(takewhile(lambda word: word not in ("|", ">", "&&"), own[1:])) for own in found]


def command_for(words):
    """The command that some words name, and the rest of them."""
    command = CLI
    while words and words[0] in getattr(command, "commands", ()):
        command, words = command.commands[words[0]], words[1:]
    return command, list(words)


def leaves(command=CLI, name="regreen"):
    if not hasattr(command, "commands"):
        return {name: command}
    below = (leaves(own, f"{name} {word}") for word, own in command.commands.items())
    return {name: leaf for each in below for name, leaf in each.items()}


def flags_of(command):
    shown = (option for option in command.params if not getattr(option, "hidden", False))
    return {flag for option in shown for flag in option.opts if flag.startswith("--")}


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--[a-z-]+", text))


@cache
def make_targets():
    files = [ROOT / "Makefile", *ROOT.glob("make/*.mk")]
    return {t for file in files for t in re.findall(r"(?m)^([\w-]+):", file.read_text("utf-8"))}


def anchors(page):
    """As GitHub makes them."""
    titles = (b.content for a, b in pairwise(tokens(page)) if a.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_commands(page):
    for words in (call for script in fences(page, "sh") for call in calls(script, "regreen")):
        command, rest = command_for(words)
        try:
            if hasattr(command, "commands") and set(rest) - {"--help", "--version"}:
                yield f"No such command: regreen {shlex.join(words)}"
            elif "--help" not in rest:
                command.make_context("regreen", rest)
        except typer.TyperException as error:
            yield f"regreen {shlex.join(words)}: {error.format_message()}"
    # In running text a command may lack its arguments, so only its names are checked.
    for code in spans(page):
        if code.startswith("regreen "):
            command, rest = command_for(code.split()[1:])
            is_unknown = hasattr(command, "commands") and re.match("[a-z]", "".join(rest))
            if is_unknown or flags_in(code) - flags_of(command) - {"--help"}:
                yield f"No such command or flag: {code}"


def broken_targets(page):
    for script in (*fences(page, "sh"), *spans(page)):
        for word in (word for call in calls(script, "make") for word in call):
            if "=" not in word and word not in make_targets():
                yield f"No such target: make {word}"


def broken_links(page):
    for token in tokens(page):
        link = token.attrs.get("href") or token.attrs.get("src")
        if link and not (parts := urlsplit(link)).scheme:
            target = page.parent / unquote(parts.path) if parts.path else page
            if not target.exists():
                yield f"No such file: {link}"
            elif parts.fragment and unquote(parts.fragment) not in anchors(target):
                yield f"No such heading: {link}"


def load_yaml(text, folder):
    file, keys = folder / ".regreen" / "config.yaml", yaml.safe_load(text).keys()
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, "utf-8")
    if "system_prompt" in keys:
        # The loader ignores a field that it does not know, so a misspelt one would pass.
        if unknown := keys - set(read_expert(file).__struct_fields__):
            raise ValueError(f"An expert has no {unknown}")
    elif keys & {"bugs", "questions"}:
        read_cases(file)
    elif not keys & {"jobs", "repos"}:  # These are for CI and for pre-commit.
        load_settings(folder, {}, {}, ask=lambda question: True)


def broken_files(page, folder):
    loaders = {
        "yaml": lambda text: load_yaml(text, folder),
        "markdown": lambda text: markdown.parse(text, "example"),
        "json": json.loads,
        "toml": tomllib.loads,
    }
    for language, load in loaders.items():
        for text in fences(page, language):
            try:
                load(text)
            except (RegreenError, NoteError, ValueError) as error:
                yield f"{error}\n{text}"


def faults(page, folder):
    checks = broken_commands(page), broken_targets(page), broken_links(page)
    return [fault for check in (*checks, broken_files(page, folder)) for fault in check]


def examples():
    """Each block's calls that can run here, without those that an earlier block has."""
    seen = set()
    for page in PAGES:
        for script in fences(page, "sh"):
            new = [call for call in calls(script, "regreen") if call not in seen]
            seen.update(new)
            if cheap := [call for call in new if not ONLY_PARSED.search(" ".join(call))]:
                yield pytest.param(cheap, id=f"{page.name}: {' '.join(cheap[0])}")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_names_only_what_exists(page, tmp_path):
    assert faults(page, tmp_path) == []


@pytest.mark.parametrize(
    "text",
    [
        "```sh\nregreen mend\n```",
        "```sh\nregreen fix \\\n  --aply\n```",
        "```sh\nregreen memory add --kind case\n```",
        "`regreen memory forget ID`",
        "`regreen locate --apply`",
        "`make tests`",
        "[a page](gone.md)",
        "# Title\n[a heading](#titles)",
        "```yaml\nbudget: soon\n```",
        "```yaml\nmemory:\n  recal: false\n```",
        "```yaml\nsystem_prompt: It has no name.\n```",
        "```yaml\nbugs:\n  - tests: [test_a.py]\n```",
        "```markdown\n---\nkind: rumour\n---\n# Title\n```",
    ],
)
def test_a_fault_in_a_page_is_found(text, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(text, "utf-8")
    assert len(faults(page, tmp_path)) == 1


@pytest.mark.parametrize("block", list(examples()))
def test_an_example_runs(block, project, monkeypatch, capsys):
    monkeypatch.chdir(project.write(SHOP).commit().root)
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")
    for call in block:
        # `regreen demo` changes the environment of its process.
        with patch.dict(os.environ), pytest.raises(SystemExit) as stopped:
            app.run(list(call))
        out, error = capsys.readouterr()
        assert (stopped.value.code, bool(out)) == (0, True), f"{shlex.join(call)}\n{out}{error}"


def test_both_readmes_have_the_same_links_commands_and_figures():
    def facts(page):
        links = {token.attrs.get("href") or token.attrs.get("src") for token in tokens(page)}
        return (
            links - {"README.md", "README.zh.md"},
            [re.sub(" *#.*", "", script) for script in fences(page, "sh")],
            set(re.findall(r"\d+(?:[.,]\d+)?", page.read_text("utf-8"))),
        )

    assert facts(ROOT / "README.zh.md") == facts(ROOT / "README.md")


def test_every_command_is_documented_with_its_flags():
    documented = {
        re.match(r"[a-z -]*[a-z]", usage[0])[0]: flags_in(" ".join(options))
        for usage, options, *_ in rows("cli.md")
        if usage and usage[0].startswith("regreen ")
    }
    assert documented == {name: flags_of(each) - {"--json"} for name, each in leaves().items()}


def test_every_setting_is_documented():
    assert named_in("settings.md") - {"config.yaml"} - {k.variable for k in KEYS} == {
        key.name for key in KEYS
    }
    assert {key.variable for key in KEYS if key.variable} <= set(spans(DOCS / "settings.md"))


def test_every_lsp_command_and_mcp_tool_is_documented():
    assert LSP_COMMANDS.keys() <= named_in("protocol.md")
    arguments = {tool[0]: set(own) for tool, own, *_ in rows("mcp.md") if tool}
    for name, tool in TOOLS.items():
        assert arguments[name] == set(tool.arguments.__struct_fields__)


def test_the_architecture_has_every_package_and_check():
    tops = ("server/regreen", "experts/regreen_experts", "memory/regreen_memory")
    packages = {f"{f.parent.name}/" for top in tops for f in (ROOT / top).glob("*/__init__.py")}
    checks = {f"make {target}" for target in make_targets() if target.startswith(("test", "lint"))}
    assert packages | checks <= named_in("architecture.md")
