import os
import signal
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import httpx
import pytest

from tests.editors.vscode import chromium
from tests.projects import private_environment
from tests.server.shop import open_shop
from tests.web.furniture import furnish


@dataclass
class Served:
    address: str
    """As printed, with the token."""
    root: Path
    places: dict[str, str]
    """The path of one page of each sort, by a name."""

    @property
    def origin(self):
        return self.address.partition("/?")[0]

    @cached_property
    def top(self):
        """The address below which the pages lie."""
        return httpx.get(self.address, trust_env=False).headers["location"]


@pytest.fixture(scope="session")
def environment(tmp_path_factory):
    return private_environment(tmp_path_factory.mktemp("home")) | {"REGREEN_EMBEDDER": "none"}


@pytest.fixture(scope="session")
def served(tmp_path_factory, environment):
    """`regreen web` on the furnished shop. Ctrl-C must end it with no error."""
    root = tmp_path_factory.mktemp("web") / "shop"
    with pytest.MonkeyPatch.context() as patch:
        for name in os.environ.keys() - environment.keys():
            patch.delenv(name)
        for name, value in environment.items():
            patch.setenv(name, value)
        places = furnish(open_shop(root))
    command = [sys.executable, "-P", "-m", "regreen", "web"]
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=root, env=environment, text=True, **pipes) as server:
        try:
            address = server.stdout.readline().strip()
            assert address, server.stderr.read()
            yield Served(address, root, places)
            server.send_signal(signal.SIGINT)
            said = server.communicate(timeout=60)[1]
            assert server.returncode == 0 and "Traceback" not in said, said
        finally:
            server.kill()


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, served):
    """Signed in. An error in the console, a dialog or a request for another site fails the test."""
    troubles = []

    def on_request(request):
        troubles.extend([] if request.url.startswith(f"{served.origin}/") else [request.url])

    def on_console(message):
        # Chromium also logs the status of a page that says what was wrong with a form.
        is_own = message.location["url"] == page.url and "status of 4" in message.text
        troubles.extend([] if is_own else [message.text])

    with browser.new_context(base_url=served.top) as context:
        page = context.new_page()
        page.on("request", on_request)
        page.on("console", on_console)
        page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        page.goto(served.address)
        yield page
    assert not troubles
