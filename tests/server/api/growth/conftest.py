from tests.server.api.tasks.conftest import regreen

__all__ = ["regreen"]
