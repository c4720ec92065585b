from tests.languages.conftest import sit, toolchains  # noqa: F401
