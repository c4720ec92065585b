"""Turns a step of a script into a command and its variables, in a copy."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from regreen_experts.runners.environment import moved
from regreen_experts.runners.javascript.script import Step
from regreen_experts.runners.javascript.shell import Word, command_line, with_variables
from regreen_experts.runners.tools.run_context import RunContext


def variables_for(context: RunContext, step: Step) -> dict[str, str]:
    """Those that a package manager and the script add."""
    manifest, root = step.manifest, context.copy.root
    home = root / manifest.folder
    above = [own for own in (home, *home.parents) if own.is_relative_to(context.copy.folder)]
    if context.crossing:
        # Its packages may be in a volume, which the copy has no links to.
        folder = Path(manifest.folder)
        above += (manifest.sources.root / own for own in (folder, *folder.parents))
    programs = (str(own / "node_modules" / ".bin") for own in above)
    told = {key: manifest.fields.get(key, "") for key in ("name", "version")}
    told |= {f"config_{key}": value for key, value in manifest.table("config").items()}
    env = {f"npm_package_{key}": str(value) for key, value in told.items()}
    env |= {"INIT_CWD": str(home), "PWD": str(root / step.folder)}
    env["PATH"] = os.pathsep.join([*programs, context.env.get("PATH", "")])
    env = with_variables({**context.env, **env}, step.variables)
    own = (name for name, value in env.items() if context.env.get(name) != value)
    return {name: env[name] if name == "PATH" else moved(env[name], context.copy) for name in own}


def command_for(
    context: RunContext, step: Step, words: Sequence[Word], env: Mapping[str, str]
) -> list[str]:
    """`env` is what `variables_for` gave."""
    words, is_here = list(words), context.crossing is None
    if Word("node") in words[: step.program]:
        file = step.manifest.program(words[step.program].value())
        words[step.program] = Word.of(str(file)) if file else words[step.program]
    elif step.program:
        words[step.program : step.program + 1] = _started(step, words[step.program], env, is_here)
    words[:1] = _started(step, words[0], env, is_here)
    command = command_line(words, step.variables, {**context.env, **env}, step.tail)
    return [command[0], *(moved(word, context.copy) for word in command[1:])]


def _started(step: Step, word: Word, env: Mapping[str, str], is_here: bool) -> list[Word]:
    """A package's program is given to Node.js itself where no shell would find it."""
    name, manifest = word.value(), step.manifest
    if os.name != "nt" and manifest.has_link_for(name):
        return [word]
    if file := manifest.program(name):
        with file.open("rb") as program:
            is_script = program.read(2) == b"#!" or file.suffix.endswith("js")
        return [*[Word("node")] * is_script, Word.of(str(file))]
    # Windows looks for a program on the PATH of its parent.
    found = shutil.which(name, path=env["PATH"]) if os.name == "nt" and is_here else None
    return [Word.of(found) if found else word]
