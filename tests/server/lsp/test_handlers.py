from regreen.lsp import handlers, server


def test_all_that_the_server_offers_has_a_handler():
    assert set(server.NOTIFICATIONS) == handlers.NOTIFICATIONS.keys()
    assert server.REQUESTS.keys() == handlers.REQUESTS.keys()
    assert set(server.COMMANDS) == handlers.COMMANDS.keys()
