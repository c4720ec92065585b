"""Damaged and oversized answers from a model's server."""

import msgspec
import pytest

from regreen_experts.core.errors import RegreenError
from regreen_experts.core.job import Job
from regreen_experts.models import Message, ModelSettings, Reply, Request, find_model, http
from regreen_experts.models.json_replies import ask_for_record
from tests.fuzzing import damaged, share_read
from tests.model_server import ModelServer, Say


class Answer(msgspec.Struct):
    cause: str
    lines: list[int] = []
    confidence: float = 0


def record_in(text):
    class Model:
        def complete(self, job, request):
            return Reply(text)

    if (found := ask_for_record(Job(), Model(), [Message("user", "Why?")], Answer)) is None:
        raise LookupError
    msgspec.json.encode(found)


def test_a_reply_with_a_record():
    reply = 'So: {"cause": "It subtracts the \\"tax\\".", "lines": [2, 3], "confidence": 0.5}'
    odd = ['{"cause": "\\ud83d"}', '{"cause": ' * 1200, '{"cause": "", "lines": ' + "[" * 9999]
    assert 0.1 < share_read(record_in, [*damaged(reply, 300), *odd], LookupError) < 0.9


def test_a_model_server_that_sends_too_much(monkeypatch):
    def ask(server):
        settings = ModelSettings("openai:x").with_first(url=server.url)
        request = Request((Message("user", "Why?"),), 100)
        return find_model(settings, "repair", print).complete(Job(), request)

    flood = Say("word " * 100_000, streamed=False)
    with ModelServer(flood, pages={"/v1/models": "[" * 100_000}) as server:
        reply = ask(server)
        assert reply.cut_off and len(reply.text) < 100_000
        monkeypatch.setattr(http, "MAX_REPLY_BYTES", 200_000)
        with pytest.raises(RegreenError, match="over 200,000 bytes"):
            ask(server)
