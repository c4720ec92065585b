"""How often the gate picks the right pipeline, with the real model and with none.

Replies are kept by request, so a run can be resumed, and a change to the keywords costs nothing.
"""

import argparse
import hashlib
import json
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from regreen_experts.core.job import Job
from regreen_experts.models import ModelEntry, ModelSettings, Reply, find_model
from regreen_experts.registry import Registry
from regreen_experts.registry.gate import route
from tests.real_model import servers
from tests.real_model.set_up import TOOLS


class RealModel:
    """Starts its server at the first request that has no kept reply."""

    name = f"ollama:{servers.OLLAMA_MODEL}"

    def __init__(self, stack, file):
        self._stack, self._file, self._model = stack, file, None
        self._replies = json.loads(file.read_text("utf-8")) if file.exists() else {}

    def complete(self, job, request):
        key = hashlib.sha256(repr((self.name, request.messages)).encode()).hexdigest()
        if key not in self._replies:
            if self._model is None:
                entry = ModelEntry(self.name, self._stack.enter_context(servers.ollama()))
                self._model = find_model(ModelSettings(entry), "repair")
            self._replies[key] = self._model.complete(job, request).text
            self._file.write_text(json.dumps(self._replies), "utf-8")
        return Reply(self._replies[key])


def measure(requests, model, deadline):
    with tempfile.TemporaryDirectory() as empty:
        experts = Registry(Path(empty), Path(empty), Path(empty), print).all()
    right, asked = Counter(), Counter()
    for label, text in requests:
        if time.monotonic() > deadline:
            raise SystemExit("Stopped. Run it again to go on.")
        found = route(Job(), text, experts, model)
        for group in ("all", "English" if text.isascii() else "Chinese", f"by {found.by}"):
            asked[group] += 1
            right[group] += found.pipeline == label
        if found.pipeline != label:
            print(f"  {label} taken for {found.pipeline} by {found.by}: {text}", flush=True)
    print(", ".join(f"{group}: {right[group]} of {asked[group]}" for group in sorted(asked)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("requests", nargs="?", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--no-model", action="store_true", help="measure only with no model")
    parser.add_argument("--stop-after", type=float, default=float("inf"), metavar="SECONDS")
    arguments = parser.parse_args()
    lines = Path(__file__).with_name(f"{arguments.requests}.txt").read_text("utf-8").splitlines()
    requests = [line.split(" ", 1) for line in lines]
    deadline = time.monotonic() + arguments.stop_after
    print("With no model")
    measure(requests, None, deadline)
    if not arguments.no_model:
        print(f"With {RealModel.name}")
        with ExitStack() as stack:
            measure(requests, RealModel(stack, TOOLS / "gate-replies.json"), deadline)


if __name__ == "__main__":
    main()
