from tests.server.tasks.conftest import regreen

__all__ = ["regreen"]
