"""A real Neovim, driven by keys and read from its screen."""

import html
import sys
import threading
from contextlib import suppress

import pynvim

from tests.editors.shop import PATIENCE, REPOSITORY, TOOLS, eventually

PLUGIN = REPOSITORY / "editors/nvim"
ENABLE = f"vim.opt.runtimepath:append({str(PLUGIN)!r}); vim.lsp.enable('regreen')"


class Neovim:
    def __init__(self, machine, folder):
        self.machine = machine
        self._folder = folder
        self._nvim = None

    def start(
        self,
        file,
        *,
        config=ENABLE,
        python=sys.executable,
        flags=(),
        size=(120, 40),
        on_save="false",
    ):
        settings = f"{{ regreen = {{ python = {python!r}, test_on_save = {on_save} }} }}"
        init = self.machine.home / "init.lua"
        init.write_text(f"vim.lsp.config('regreen', {{ settings = {settings} }})\n{config}")
        variables = [f"{name}={value}" for name, value in self.machine.env.items()]
        command = [str(TOOLS / "nvim/bin/nvim"), "--embed", "-n", "-u", str(init), *flags]
        command += ["--cmd", f"cd {self._folder}", str(self._folder / file)]
        self._nvim = pynvim.attach("child", argv=["env", "-i", *variables, *command])
        [self._process] = self.machine.processes("nvim")
        # A request that meets a prompt waits for ever, and a dead Neovim ends the wait.
        self._watchdog = threading.Timer(10 * PATIENCE, self._process.kill)
        self._watchdog.start()
        self._screen = Screen(*size)
        self._nvim.ui_attach(*size, rgb=True, ext_linegrid=True)
        return self

    def quit(self):
        if self._nvim:
            self._watchdog.cancel()
            self._process.terminate()
            self._nvim.close()
            eventually(lambda: not self.machine.processes(), self.machine.processes)

    def keys(self, keys):
        self._nvim.input(keys)

    def command(self, line):
        self.keys(f":{line.replace('<', '<LT>')}<CR>")

    def lua(self, expression):
        assert not self.is_prompting(), self.screen.text()
        return self._nvim.exec_lua(f"return {expression}")

    def is_prompting(self):
        mode = self._nvim.api.get_mode()
        return mode["blocking"] and mode["mode"].startswith("r")

    @property
    def screen(self):
        def catch_up():
            self._nvim.api.get_mode()
            self._nvim.stop_loop()

        self._nvim.run_loop(None, self._screen.redraw, catch_up)
        return self._screen

    def wait(self, check, patience=PATIENCE):
        return eventually(check, lambda: self.screen.text(), patience)

    def hover(self, text):
        def shown():
            self.keys("hlK")
            with suppress(AssertionError):
                return self.wait(lambda: text in self.screen.text(), patience=3)

        self.wait(shown)

    def see(self, text):
        self.wait(lambda: text in self.screen.text())

    def wait_until_attached(self):
        self.wait(lambda: self.lua("#vim.lsp.get_clients({ name = 'regreen', bufnr = 0 })"))

    def buffer(self, name):
        lines = self.lua(f"vim.fn.getbufline(vim.fn.bufnr({name!r}), 1, '$')")
        return "".join(f"{line}\n" for line in lines)

    def diagnostics(self):
        return [diagnostic["message"] for diagnostic in self.lua("vim.diagnostic.get()")]

    def messages(self):
        return self.lua("vim.fn.execute('messages')")


class Screen:
    """The cells of Neovim's one grid, kept up to date from its `redraw` events."""

    def __init__(self, width, height):
        self._width, self._height = width, height
        self._styles = {0: {}}
        self._grid_clear(1)

    def redraw(self, method, events):
        for name, *calls in events if method == "redraw" else ():
            for arguments in calls if hasattr(self, f"_{name}") else ():
                getattr(self, f"_{name}")(*arguments)

    def _grid_clear(self, grid):
        self._rows = [[" "] * self._width for _ in range(self._height)]
        self._looks = [[0] * self._width for _ in range(self._height)]

    def _default_colors_set(self, foreground, background, *_):
        self._styles[0] = {"foreground": foreground, "background": background}

    def _hl_attr_define(self, look, style, *_):
        self._styles[look] = style

    def _grid_line(self, grid, row, column, cells, *_):
        look = 0
        for text, *rest in cells:
            look = rest[0] if rest else look
            times = rest[1] if len(rest) > 1 else 1
            self._rows[row][column : column + times] = [text] * times
            self._looks[row][column : column + times] = [look] * times
            column += times

    def _grid_scroll(self, grid, top, bottom, left, right, by, _):
        for grid in (self._rows, self._looks):
            before = [row[:] for row in grid]
            for row in range(max(top, top - by), min(bottom, bottom - by)):
                grid[row][left:right] = before[row + by][left:right]

    def html(self):
        """As a terminal would draw it."""

        def cell(text, look):
            style = self._styles[0] | self._styles[look]
            colours = [f"#{style[name]:06x}" for name in ("foreground", "background")]
            ink, paper = colours[::-1] if style.get("reverse") else colours
            css = f"display:inline-block;width:8px;color:{ink};background:{paper};"
            css += "font-weight:bold;" * style.get("bold", False)
            if style.get("underline"):
                css += f"text-decoration:underline #{style.get('special', 0):06x}"
            return f'<span style="{css}">{html.escape(text)}</span>'

        rows = ("".join(map(cell, *own)) for own in zip(self._rows, self._looks, strict=True))
        paper = self._styles[0]["background"]
        css = f"width:fit-content;font:13.3px/20px monospace;background:#{paper:06x}"
        return f'<pre style="{css}">' + "\n".join(rows)

    def text(self):
        return "\n".join("".join(row).rstrip() for row in self._rows)
