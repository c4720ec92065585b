import pytest


@pytest.fixture(params=["plain", "windows"])
def saved(request):
    """How an editor saves a text. On Windows that is with a BOM and CRLF."""
    if request.param == "plain":
        return lambda text: text
    return lambda text: "\ufeff" + text.replace("\n", "\r\n")
