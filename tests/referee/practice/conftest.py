from tests.referee.live.conftest import page

__all__ = ["page"]
