"""Settings, from a flag, the environment, the editor, the project and the user, in that order.

`keys.py` lists what can be set, and the `Settings` record that it fills. `layers.py` reads each
place into a `Choice` for each key. What a project's own files set waits in `approvals.py` for the
user's yes, if it could run a program or raise a limit.

    load_settings(root, flags={"budget": "2m"}, editor={}).budget == 120
"""

from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import get_args

from msgspec import structs

from regreen.settings.approvals import approve, awaits_approval, describe
from regreen.settings.keys import Settings
from regreen.settings.layers import Choice, Members, choices, settings_of
from regreen_experts.models import ModelSettings, Stage
from regreen_experts.models.keys import is_same_server
from regreen_experts.runners.environment import env_file_of
from regreen_experts.runners.session import RunnerSettings

__all__ = ["Settings", "load_settings", "weigh"]

_NONE = Members()
RISK = "Such settings can run programs, send your code elsewhere or raise your limits."


def load_settings(
    root: Path,
    flags: Mapping[str, object],
    editor: Mapping[str, object],
    members: Members = _NONE,
    *,
    ask: Callable[[str], bool] | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> Settings:
    in_force, waiting = weigh(root, flags, editor, members)
    listed = "; ".join(f"{describe(choice)} (in {choice.origin})" for choice in waiting)
    if waiting and ask and ask(f"This project sets {listed}. {RISK} Approve?"):
        approve(root, waiting)
        in_force, waiting = weigh(root, flags, editor, members)
    if waiting:
        in_file = all(choice.origin.endswith(".yaml") for choice in waiting)
        how = f"Run `regreen approve` in {root}" if in_file else "Run a test with Regreen"
        _warn_once(warn, f"Ignored until you approve: {listed}. {how} to be asked.")
    common = [choice for choice in in_force if not choice.member]
    settings = settings_of({choice.key.field: choice.value for choice in common})
    folders = sorted({choice.member for choice in in_force} - {""})
    own = {folder: _of_member(root, folder, members.own, in_force) for folder in folders}
    runner = structs.replace(settings.runner, member=members.own, members=own)
    return structs.replace(settings, runner=runner, models=_chosen_models(settings.models, common))


def _of_member(root: Path, folder: str, chosen: str, in_force: list[Choice]) -> RunnerSettings:
    """`in_force` has the strongest first."""
    held = {own.key.field: own for own in reversed(in_force) if own.member in ("", folder)}
    runner = settings_of({field: own.value for field, own in held.items()}).runner
    if runner.env_file and held["runner.env_file"].member:
        runner = structs.replace(runner, env_file=str(env_file_of(runner, root / folder)))
    has_python = runner.python and held["runner.python"].member
    return structs.replace(runner, member=folder if has_python else chosen)


def _chosen_models(models: ModelSettings, in_force: list[Choice]) -> ModelSettings:
    by_name = {choice.key.name: choice for choice in in_force}
    model, url = by_name.get("model"), by_name.get("model_url")
    if model:
        # `--model none` must silence a stage's own model too, which a weaker place named.
        weaker = {
            stage: None
            for stage in get_args(Stage)
            if (own := by_name.get(f"models.{stage}")) and own.rank > model.rank
        }
        models = structs.replace(models, **weaker)
    chain = structs.replace(models, repair=None).chain("repair")
    if url and chain and not (chain[0].url and model and model.rank < url.rank):
        first, address = chain[0], str(url.value)
        # A key that was named for one server does not follow the model to another.
        is_paired = (
            is_same_server(first.url, address) if first.url else model and model.rank == url.rank
        )
        models = models.with_first(
            url=address, key_variable=first.key_variable if is_paired else ""
        )
    if key := by_name.get("model_key_variable"):
        models = models.with_first(key_variable=str(key.value))
    return models


def weigh(
    root: Path, flags: Mapping[str, object], editor: Mapping[str, object], members: Members
) -> tuple[list[Choice], list[Choice]]:
    """The choices that are in force, and those that would be if the user approved them."""
    in_force: dict[tuple[str, str], Choice] = {}
    waiting: dict[tuple[str, str], Choice] = {}
    for choice in choices(root, flags, editor, members):
        if in_force.keys().isdisjoint({(choice.key.name, own) for own in ("", choice.member)}):
            pile = waiting if awaits_approval(root, choice) else in_force
            pile.setdefault((choice.key.name, choice.member), choice)
    return list(in_force.values()), [
        choice
        for name, choice in waiting.items()
        if name not in in_force or in_force[name].value != choice.value
    ]


@lru_cache(maxsize=256)
def _warn_once(warn: Callable[[str], None], message: str) -> None:
    # Settings are read anew for every request, and an editor shows each warning.
    warn(message)
