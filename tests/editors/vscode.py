"""Real VS Code: code-server in Chromium, with the packaged extension."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import Error, expect, sync_playwright

from tests.editors.shop import PATIENCE, REPOSITORY, TOOLS, eventually

expect.set_options(timeout=PATIENCE * 1000)

CODE_SERVER = TOOLS / "cs/share/code-server"
SETTINGS = {
    # The first three make the browser behave as the desktop does.
    "files.autoSave": "off",
    "workbench.colorTheme": "Default Dark Modern",
    "window.dialogStyle": "custom",
    "chat.disableAIFeatures": True,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "extensions.ignoreRecommendations": True,
    "regreen.testOnSave": False,
    "security.workspace.trust.enabled": False,
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "workbench.reduceMotion": "on",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "workbench.welcomePage.walkthroughs.openOnInstall": False,
}


@contextmanager
def chromium():
    quiet = "background-networking", "component-update", "sync", "quic", "gpu"
    flags = [f"--disable-{feature}" for feature in quiet]
    flags += ["--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium") or "chromium",
            args=flags,
        )


class CodeServer:
    def __init__(self, machine):
        self.machine = machine
        self.user = machine.home / "data/User"

    def __enter__(self):
        home = self.machine.home
        # VSCODE_CLI stops it from taking the PATH of a login shell.
        env = self.machine.env | {"EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
        env["PICKED_PYTHON"] = sys.executable
        command = [TOOLS / "cs/bin/node", CODE_SERVER / "out/node/entry.js"]
        command += ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
        command += ["--disable-telemetry", "--disable-update-check"]
        # The others take seconds to start, and some send telemetry whatever the flag says.
        languages = ("python", "javascript", "diff", "markdown-basics")
        for name in (*languages, "theme-defaults", "theme-seti"):
            shutil.copytree(CODE_SERVER / "lib/vscode/extensions" / name, home / "builtin" / name)
        command += ["--builtin-extensions-dir", home / "builtin"]
        stand_in = Path(__file__).with_name("python_extension")
        shutil.copytree(stand_in, home / "extensions/ms-python.python-1.0.0")
        provider = Path(__file__).with_name("model_extension")
        shutil.copytree(provider, home / "extensions/scripted.model-1.0.0")
        vsix = REPOSITORY / "dist/regreen.vsix"
        subprocess.run([*command, "--install-extension", vsix], env=env, check=True)
        log = home / "code-server.log"
        with log.open("w") as output:
            self._process = subprocess.Popen(
                [*command, "--auth", "none", "--bind-addr", "127.0.0.1:0"],
                env=env,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )
        try:
            listening = re.compile(r"HTTP server listening on (\S+)")
            self.url = eventually(lambda: listening.search(log.read_text()), log.read_text)[1]
        except AssertionError:
            self.__exit__()
            raise
        return self

    def load(self, go):
        """Call `go`, which loads a window, and wait until its extensions have started."""
        home = self.machine.home

        def counts():
            logs = (log.read_text() for log in home.glob("data/logs/*/*/remoteexthost.log"))
            started = sum("Eager extensions activated" in log for log in logs)
            return started, (home / "code-server.log").read_text().count("Z_DATA_ERROR")

        # On a busy machine, code-server may garble the socket that it hands to an extension host,
        # and VS Code gives up on a host that takes a minute to answer.
        for _ in range(3):
            before = counts()
            go()
            with suppress(AssertionError):
                eventually(lambda before=before: counts() != before, patience=1.5 * PATIENCE)
            if counts()[0] > before[0]:
                return
        raise AssertionError(f"VS Code started no extensions. Its logs are in {home}.")

    def __exit__(self, *error):
        os.killpg(self._process.pid, signal.SIGTERM)
        self._process.wait()


class Window:
    def __init__(self, server, browser, folder):
        self.machine = server.machine
        self._server, self._browser, self._folder = server, browser, folder
        self.page = None

    def open(self, file, settings=None, **display):
        self._server.user.mkdir(parents=True, exist_ok=True)
        (self._server.user / "settings.json").write_text(json.dumps(SETTINGS | (settings or {})))
        display = {"viewport": {"width": 1400, "height": 800}} | display
        self.page = self._browser.new_page(**display)
        self.page.set_default_timeout(PATIENCE * 1000)
        host = urlsplit(self._server.url).netloc
        payload = json.dumps([["openFile", f"vscode-remote://{host}{self._folder / file}"]])
        address = f"{self._server.url}?folder={self._folder}&payload={payload}"
        self._server.load(lambda: self.page.goto(address))
        self.status = self.page.locator(".statusbar-item[id^='regreen'][id$='menu']")
        self.failures = self.page.locator(".statusbar-item[id^='regreen'][id$='failures']")
        self.toasts = self.page.locator(".notification-toast")
        self.squiggles = self.page.locator(".editor-instance .squiggly-error")
        self.editor = self.page.locator(".editor-group-container.active .view-lines").first
        self.editor.wait_for()
        # Without a GPU, one spinner keeps a core busy.
        self.page.add_style_tag(content="* { animation: none !important }")
        return self

    def close(self, screenshot):
        if not self.page:
            return
        with suppress(Error):
            self.page.locator("[id='status.notifications']").click(timeout=5000)
            self.page.screenshot(path=screenshot)
        # A closed page leaves its extension host waiting for it to come back.
        nodes = self.machine.processes("node").items()
        hosts = [node for node, command in nodes if "--type=extensionHost" in command]
        self.page.context.close()
        for host in hosts:
            with suppress(psutil.NoSuchProcess):
                host.terminate()
        eventually(lambda: not self.machine.processes(), self.machine.processes)

    def press(self, keys):
        self.page.keyboard.press(keys)

    def answer(self, text, prompt):
        """Fill in the box at the top of the window."""
        expect(self.page.locator(".quick-input-widget")).to_contain_text(prompt)
        self.page.locator(".quick-input-box input:visible").fill(text)
        self.press("Enter")

    def pick(self, typed, row):
        box = self.page.locator(".quick-input-box input:visible")
        focused = self.page.locator(".quick-input-list .monaco-list-row.focused:visible")

        def offer():
            self.press("F1")
            box.fill(typed, timeout=5000)
            expect(focused).to_contain_text(row, timeout=5000)

        self.retry(offer)
        self.press("Enter")

    def command(self, title):
        self.pick(f">{title}", title)

    def go_to(self, file, line, column=9):
        name = Path(file).name
        self.pick(f"{self._folder / file}:{line}:{column}", name)
        expect(self.page.locator(".editor-group-container.active .tab.active")).to_contain_text(
            name
        )
        expect(self.page.locator(".statusbar")).to_contain_text(f"Ln {line},")

    def light_bulb(self, title):
        """Choose an action at the cursor, and return the titles of all that were offered."""
        titles = self.open_light_bulb(title)
        self.choose_action(title)
        return titles

    def open_light_bulb(self, title, by_mouse=False):
        rows = self.page.locator(".action-widget .monaco-list-row.action")

        def offer():
            self.press("Escape")
            if by_mouse:
                self.page.locator(".lightBulbWidget:visible").click(timeout=5000)
            else:
                self.press("Control+.")
            rows.filter(has_text=title).wait_for(timeout=5000)

        self.retry(offer)
        return rows.all_inner_texts()

    def choose_action(self, title):
        focused = self.page.locator(".action-widget .monaco-list-row.focused")
        while title not in focused.inner_text():
            self.press("ArrowDown")
        self.press("Enter")

    def context_menu(self, place, title):
        item = self.page.get_by_role("menuitem", name=title)

        def choose():
            self.press("Escape")
            place.click(button="right", timeout=5000)
            item.hover(timeout=5000)

        self.retry(choose)
        self.press("Enter")

    def hover(self, text):
        """The hover at the cursor, once it holds this text."""
        hover = self.page.locator(".monaco-hover:visible").filter(has_text=text)

        def show():
            self.press("Escape")
            self.press("Control+k")
            self.press("Control+i")
            hover.wait_for(timeout=5000)

        self.retry(show)
        return hover

    def tab(self, title):
        return self.page.locator(".tabs-container .tab").filter(has_text=title)

    def view(self, title):
        """The body of the page in the tab with this title."""
        error = self.toasts.filter(has_text="error of its own")
        self.tab(title).or_(error).first.wait_for()
        assert not error.all_inner_texts()
        outer = self.page.frame_locator("iframe.webview.ready:visible")
        return outer.frame_locator("#active-frame").locator("body")

    def toast(self, text):
        toast = self.toasts.filter(has_text=text)
        toast.wait_for()
        return toast

    def retry(self, step):
        """For a menu that shows only what was there at the moment it opened."""
        for _ in range(PATIENCE // 5):
            with suppress(Error, AssertionError):
                return step()
        return step()
