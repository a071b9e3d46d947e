"""The Boxscore server: sessions, their log, gRPC and the dashboard."""

from .embedding import embedded
from .options import Options, StartupError
from .server import serve

__all__ = ["Options", "StartupError", "embedded", "serve"]
