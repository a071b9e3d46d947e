"""The dashboard's view of one evaluator, as a file that needs no server and no network."""

import secrets
from pathlib import Path
from typing import Any

from boxscore_core import Evaluator

from .page import (
    STATIC,
    STYLE_SHEETS,
    chart_library,
    content_policy,
    embedded,
    modules,
    render_page,
)
from .pictures import Pictures
from .recording import record


def write_report(
    evaluator: Evaluator,
    path: str | Path,
    *,
    title: str,
    images: str | Path | None = None,
    **query: Any,
) -> list[str]:
    """Write one HTML file, with thumbnails of the pictures in the folder `images`.

    `query` takes the settings of any query, such as `protocol`. Returns why any pictures could
    not be included.
    """
    recording = record(evaluator, title, query, None if images is None else Pictures(Path(images)))
    styles = "".join((STATIC / name).read_text("utf-8") for name in STYLE_SHEETS)
    nonce = secrets.token_hex(16)
    policy = content_policy(f"'nonce-{nonce}'")
    assets = f"""<meta http-equiv="Content-Security-Policy" content="{policy}">
  <style nonce="{nonce}">{styles}</style>
  <script id="recording" type="application/json">{embedded(recording)}</script>
  <script nonce="{nonce}">{chart_library().read_text("utf-8")}</script>
  {modules("report.js", nonce)}"""
    Path(path).write_text(render_page(title, assets), "utf-8", errors="xmlcharrefreplace")
    refused = (c for c in recording["calls"] if c["method"] == "GetPicture" and "refusal" in c)
    return [call["refusal"]["message"] for call in refused if call["fields"]["region"] is None]
