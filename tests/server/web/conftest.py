from tests.server.mcp.conftest import shop

__all__ = ["shop"]
