"""The Boxscore server: sessions, their log, gRPC and the dashboard."""

from importlib import import_module
from typing import TYPE_CHECKING

from .options import Options, StartupError

if TYPE_CHECKING:
    from .embedding import embedded
    from .server import serve
else:

    def __getattr__(name):
        # On first use: scoring files needs some of this package, but none of the server.
        if name not in _MODULES:
            raise AttributeError(name)
        return getattr(import_module(_MODULES[name], __name__), name)


_MODULES = {"embedded": ".embedding", "serve": ".server"}

__all__ = ["Options", "StartupError", "embedded", "serve"]
