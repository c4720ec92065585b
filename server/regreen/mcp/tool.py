"""What a tool is: typed arguments, a function, and the shape of its answer."""

from collections.abc import Callable
from inspect import cleandoc
from typing import Annotated, Any, Literal

import msgspec
from mcp import types
from msgspec import Meta, Struct

from regreen.api import Job, RegreenError, Workspace

MOST_WORDS = 20_000
MOST_LOG = 1_000_000

Line = Annotated[str, Meta(max_length=1000)]
Log = Annotated[
    str,
    Meta(max_length=MOST_LOG, description="A traceback, test output or log: its text, not a path."),
]
Places = Annotated[
    tuple[Line, ...],
    Meta(
        max_length=50,
        description="The code in question, as paths from the project's root: `shop/cart.py` or"
        " `shop/cart.py::Cart.total`.",
    ),
]
Environment = Annotated[
    dict[Line, Line], Meta(max_length=50, description='Facts such as {"python": "3.12"}.')
]


class Arguments(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    pass


class Answer(Struct, kw_only=True):
    """Describes an answer's main keys for its schema. The answer itself is a dict."""

    warnings: Annotated[list[str], Meta(description="Regreen's own trouble, if it had any.")]


class Cleared(str):
    """Text of an answer that is known to hold no secret, and that a mask would spoil."""


class Tool(Struct, frozen=True):
    title: str
    call: Callable[[Workspace, Job, Any], dict[str, object]]
    """Its name and its docstring are the tool's."""
    arguments: type[Arguments]
    answer: type[Answer]
    effect: Literal["reads", "adds", "changes", "runs"]
    """What it does to the notes, unless it runs the project's code."""

    @property
    def name(self) -> str:
        return self.call.__name__

    def listing(self, *, with_token: bool) -> types.Tool:
        schema = _schema(self.arguments)
        if with_token and self.effect != "reads":
            token = {"type": "string", "description": "The token that the user gave you."}
            schema["properties"]["auth_token"] = token
            schema["required"] = [*schema.get("required", ()), "auth_token"]
        return types.Tool(
            name=self.name,
            title=self.title,
            description=" ".join(cleandoc(self.call.__doc__ or "").split()),
            input_schema=schema,
            output_schema=_schema(self.answer),
            annotations=types.ToolAnnotations(
                read_only_hint=self.effect == "reads",
                destructive_hint=self.effect == "changes",
                idempotent_hint=self.effect != "runs",
                # Tests can do anything, and the user may have set up a model elsewhere.
                open_world_hint=self.effect == "runs",
            ),
        )

    def read(self, given: dict[str, Any]) -> Arguments:
        """Models send null for what they leave out, and at times "5" for 5."""
        given = {name: value for name, value in given.items() if value is not None}
        try:
            return msgspec.convert(given, self.arguments, strict=False)
        except msgspec.ValidationError as error:
            names = ", ".join(self.arguments.__struct_fields__) or "no arguments"
            cause = str(error).replace("`$.", "`")
            raise RegreenError(f"Wrong arguments: {cause}. {self.name} takes {names}.") from error


def _schema(record: type[Struct]) -> dict[str, Any]:
    """With its references written out, as some clients follow none."""
    (top,), parts = msgspec.json.schema_components([record], ref_template="{name}")

    def whole(part: Any) -> Any:
        if not isinstance(part, dict):
            return [whole(item) for item in part] if isinstance(part, list | tuple) else part
        own = {key: whole(value) for key, value in part.items() if key != "$ref"}
        if "$ref" in part:
            named = whole(parts[part["$ref"]])
            own = {key: named[key] for key in named if key not in ("title", "description")} | own
        return {"type": "string"} | own if "enum" in own else own

    return dict(whole(top))
