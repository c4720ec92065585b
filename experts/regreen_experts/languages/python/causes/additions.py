"""The well-known names that Python's standard library has gained since 3.9."""

_NAMES = {
    "3.10": """contextlib.aclosing dataclasses.KW_ONLY inspect.get_annotations itertools.pairwise
        types.NoneType types.UnionType typing.Concatenate typing.ParamSpec typing.TypeAlias
        typing.TypeGuard""",
    "3.11": """asyncio.Runner asyncio.TaskGroup asyncio.timeout contextlib.chdir datetime.UTC
        enum.StrEnum hashlib.file_digest http.HTTPMethod tomllib typing.LiteralString typing.Never
        typing.NotRequired typing.Required typing.Self typing.TypeVarTuple typing.Unpack
        typing.assert_never typing.dataclass_transform""",
    "3.12": """collections.abc.Buffer itertools.batched math.sumprod typing.TypeAliasType
        typing.override""",
    "3.13": "copy.replace typing.NoDefault typing.ReadOnly typing.TypeIs warnings.deprecated",
    "3.14": "annotationlib concurrent.interpreters string.templatelib uuid.uuid7",
}

ADDITIONS = {name: version for version, names in _NAMES.items() for name in names.split()}
