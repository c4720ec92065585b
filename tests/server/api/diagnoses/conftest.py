import json

import pytest

from regreen.cli import app
from tests.model_server import ModelServer

SHOP = {
    "pyproject.toml": "",
    ".gitignore": "private.txt\n",
    "private.txt": "currency hidden-by-git\n",
    ".env": "currency=hidden-in-env\n",
    "settings.yaml": "currency: EURO\npassword: hunter2222\n",
    "shop/__init__.py": "",
    "shop/rates.py": """
        RATES = {"EUR": 1.0, "USD": 1.1}


        def rate_of(currency):
            return RATES[currency]
    """,
    "shop/cart.py": """
        from shop.rates import rate_of


        def total(prices, currency):
            return sum(prices) * rate_of(currency)


        def shipping(amount):
            free = amount > 50
            return 0 if free else 5
    """,
}
LOG = """\
12:00:01 INFO starting the checkout worker
Traceback (most recent call last):
  File "/srv/app/shop/cart.py", line 5, in total
    return sum(prices) * rate_of(currency)
  File "/srv/app/shop/rates.py", line 5, in rate_of
    return RATES[currency]
KeyError: 'EURO'
"""


@pytest.fixture
def regreen(project, monkeypatch, capsys):
    """A command in this process, with the model's prompts. A dict is a reply in JSON."""
    monkeypatch.chdir(project.write(SHOP | {"app.log": LOG}).root)
    monkeypatch.setenv("REGREEN_EMBEDDER", "none")

    def regreen(*arguments, replies=(), as_json=True):
        replies = [json.dumps(each) if isinstance(each, dict) else each for each in replies]
        with ModelServer(*replies) as server, monkeypatch.context() as patched:
            for name, value in server.env.items() if replies else ():
                patched.setenv(name, value)
            with pytest.raises(SystemExit) as exit:
                app.run([*arguments, *["--json"] * as_json])
        out = capsys.readouterr().out
        if not as_json:
            return out
        return json.loads(out) | {"exit": exit.value.code, "prompts": server.prompts}

    return regreen
