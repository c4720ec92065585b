from tests.languages.conftest import toolchains  # noqa: F401
