import sys

from tests.edit_player import Player
from tests.server.lsp.test_live import SHOP

MORE = {
    "fees.py": "BASE = 3\n\n\ndef fee(parcels):\n    return BASE * parcels if parcels > 0 else 0\n",
    "test_fees.py": """
        import pytest
        from fees import fee


        @pytest.mark.parametrize(("parcels", "cost"), [(0, 0), (1, 3), (2, 6)])
        def test_fee(parcels, cost):
            assert fee(parcels) == cost
    """,
}


async def test_at_each_rest_the_marks_are_those_of_a_cold_run(project):
    player = Player(project.write(SHOP | MORE), ["shop.py", "fees.py"], sys.executable, seed=1)
    rests = [rest async for rest in player.play(14)]
    assert any(rest["failing"] for rest in rests)
    wrong = ("missing", "false", "miscounted", "messages")
    assert not [rest for rest in rests if any(rest[key] for key in wrong)]
