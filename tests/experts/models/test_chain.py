"""Choosing models, falling back and keeping to budgets."""

import socket
import subprocess
import sys

import pytest
from msgspec import ValidationError, convert

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.models import (
    BudgetSpent,
    Message,
    ModelSettings,
    Request,
    find_model,
    model_status,
)
from regreen_experts.models.address import ollama_address
from tests.model_server import ModelServer, Refuse, Say

HELLO = Request((Message("user", "Hello"),))


def settings(default=None, **more):
    return convert({"default": default, **more}, ModelSettings)


def at(server, name="openai:m", **more):
    return {"model": name, "url": server.url, **more}


@pytest.fixture
def closed():
    """An address of ours at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"


def test_the_chain_falls_back_and_stays_there(closed):
    warnings = []
    with ModelServer(Refuse(403)) as refusing, ModelServer("fine") as good:
        chain = [{"model": "ollama:a", "url": closed}, at(refusing), at(good, "anthropic:c")]
        model = find_model(settings(chain), "repair", warnings.append)
        assert [model.complete(Job(), HELLO).model for _ in "12"] == ["anthropic:c"] * 2
    assert len(refusing.requests) == 1
    assert len(warnings) == 2
    assert "`ollama serve`" in warnings[0]
    assert warnings[1].endswith("Trying anthropic:c instead.")


def test_each_model_gets_a_prompt_for_its_own_window():
    with ModelServer(Refuse(403), "fine") as server:
        model = find_model(settings([at(server, window=32000), at(server, window=2000)]), "repair")
        model.complete(Job(), lambda traits: Request((Message("user", str(traits.window)),)))
    assert server.prompts == ["32000", "2000"]


def test_a_stage_has_its_own_model():
    chosen = settings("ollama:a", diagnose=["OpenAI: b", "ollama:c"], distil="None")
    assert find_model(chosen, "repair").name == "ollama:a"
    assert find_model(chosen, "diagnose").name == "openai:b"
    assert find_model(chosen, "distil") is None


@pytest.mark.parametrize("model", ["llama3", "ollama:", "gpt:4", {"model": "x:y"}])
def test_a_misspelt_model_is_refused(model):
    with pytest.raises(ValidationError, match="write none, ollama:NAME"):
        settings(model)


def test_only_a_local_ollama_needs_no_approval():
    assert not settings(["ollama:a", "none"]).to_approve()
    for reaching in ("openai:a", "ollama:a:cloud", {"url": "elsewhere"}, {"command": ["x"]}):
        assert settings("none", distil=reaching).to_approve()


def test_tokens_are_budgeted_for_the_task():
    with ModelServer("fine") as server:
        model = find_model(settings(at(server), max_tokens=340), "repair")
        model.complete(Job(), HELLO)
        model.complete(Job(), HELLO)
        with pytest.raises(BudgetSpent, match="max_tokens` from 340"):
            model.complete(Job(), HELLO)
    assert [request["max_tokens"] for request in server.requests] == [330, 180]


def test_a_free_model_takes_over_when_the_money_is_gone():
    with ModelServer("fine") as server:
        paid = at(server, "anthropic:paid", input_price=1000, output_price=1000)
        model = find_model(settings([paid, at(server)], max_cost=0.2), "repair")
        assert [model.complete(Job(), HELLO).model for _ in "12"] == ["anthropic:paid", "openai:m"]


def test_a_cost_limit_without_prices_is_not_silent():
    warnings = []
    assert not find_model(settings("openai:m", max_cost=1), "repair", warnings.append)
    free = {"model": "openai:m", "output_price": 0}
    assert find_model(settings(free, max_cost=1), "repair", warnings.append)
    assert "can't limit openai:m" in warnings[0]


def test_time_is_budgeted_for_the_task():
    with ModelServer(Say("", finish="hang")) as server:
        model = find_model(settings(at(server), max_seconds=0.3), "repair")
        assert model.complete(Job(), HELLO).cut_off
        with pytest.raises(BudgetSpent, match="max_seconds"):
            model.complete(Job(), HELLO)


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (' "0.0.0.0:8000" ', "http://127.0.0.1:8000"),
        (":8000", "http://127.0.0.1:8000"),
        ("::", "http://[::1]:11434"),
        ("[::]:8000", "http://[::1]:8000"),
        ("GPU.example/", "http://gpu.example:11434"),
        ("HTTPS://user:secret@gpu.example", "https://gpu.example"),
    ],
)
def test_ollama_host_is_completed(monkeypatch, typed, address):
    monkeypatch.setenv("OLLAMA_HOST", typed)
    assert str(ollama_address("")) == address


def listed(name, size, **more):
    return {"name": name, "details": {"parameter_size": size, "family": "x"}, **more}


def test_discovery_picks_the_best_local_coder(monkeypatch):
    unwanted = [
        listed("qwen3-coder:480b-cloud", "480B"),
        listed("my-coder:latest", "480B", remote_host="https://cloud.example"),
        listed("qwen3-embedding:8b", "80B"),
    ]
    local = [listed("llama:8b", "8.0B"), listed("coder:7b", "7.6B"), listed("coder:s", "494.03M")]
    with ModelServer(pages={"/api/tags": {"models": unwanted + local}}) as server:
        monkeypatch.setenv("OLLAMA_HOST", server.url.replace("http://127.0.0.1", "0.0.0.0"))
        assert model_status(settings()).name == "ollama:coder:7b"
        server.pages["/api/tags"] = {"models": unwanted}
        assert find_model(settings(), "repair") is None
        assert "ollama pull" in model_status(settings()).remedy


def test_no_ollama_is_no_error_and_loads_no_http_client(monkeypatch, closed):
    monkeypatch.setenv("OLLAMA_HOST", closed)
    status = model_status(settings())
    assert (status.name, status.broken) == ("", False)
    assert closed in status.detail
    code = (
        "import sys; from regreen_experts.models import *;"
        " print(find_model(ModelSettings(), 'repair', print), 'httpx' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "None False\n"


def test_a_named_model_that_does_not_work_is_broken(closed):
    pages = {"/api/show": Refuse(404, "model 'm' not found"), "/api/tags": "<html>"}
    with ModelServer(pages=pages) as server:
        for entry, words in [
            (at(server, "ollama:m"), "ollama pull m"),
            (at(server, key_variable="MY_KEY"), "Set MY_KEY"),
            ({"url": server.url}, "not its API's"),
            ({"model": "openai:m", "url": closed}, "can't be reached"),
            ({"model": "openai:m", "url": "127.0.0.1:port"}, "malformed address"),
            ({"command": ["no-such-program"]}, "`command`"),
        ]:
            status = model_status(settings(entry))
            assert status.broken
            assert words in status.detail + status.remedy


def test_a_dead_model_is_an_error_each_time(closed):
    model = find_model(settings({"model": "openai:m", "url": closed}), "repair")
    for _ in "12":
        with pytest.raises(RegreenError, match=f"openai:m can't be reached at http://{closed}"):
            model.complete(Job(), HELLO)
