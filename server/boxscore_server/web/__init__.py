"""The dashboard: live over HTTP, or as a report in one file."""

from .listener import serving_web
from .report import write_report

__all__ = ["serving_web", "write_report"]
