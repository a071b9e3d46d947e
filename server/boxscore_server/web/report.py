"""The dashboard's view of one evaluator, as a file that needs no server and no network."""

import base64
import json
import posixpath
import re
import secrets
from pathlib import Path
from typing import Any

from boxscore_core import Evaluator

from .page import STATIC, STYLE_SHEETS, chart_library, content_policy, module_names, render_page
from .pictures import Pictures
from .recording import record

_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.[^"]+')


def _module_url(name: str) -> str:
    """A data: URL has no folder, so its imports are renamed to the keys of the import map."""
    source = _RELATIVE_IMPORT.sub(
        lambda path: posixpath.normpath(posixpath.join(posixpath.dirname(name), path[0])),
        (STATIC / name).read_text("utf-8"),
    )
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(source.encode()).decode()}"


def _embedded(value: Any) -> str:
    """JSON with no `<`, which is the only way for text to end a script element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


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
    imports = {"imports": {name: _module_url(name) for name in module_names()}}
    styles = "".join((STATIC / name).read_text("utf-8") for name in STYLE_SHEETS)
    nonce = secrets.token_hex(16)
    policy = content_policy(f"'nonce-{nonce}'")
    assets = f"""<meta http-equiv="Content-Security-Policy" content="{policy}">
  <style nonce="{nonce}">{styles}</style>
  <script id="recording" type="application/json">{_embedded(recording)}</script>
  <script nonce="{nonce}">{chart_library().read_text("utf-8")}</script>
  <script nonce="{nonce}" type="importmap">{_embedded(imports)}</script>
  <script nonce="{nonce}" type="module">import "report.js";</script>"""
    Path(path).write_text(render_page(title, assets), "utf-8", errors="xmlcharrefreplace")
    refused = (c for c in recording["calls"] if c["method"] == "GetPicture" and "refusal" in c)
    return [call["refusal"]["message"] for call in refused if call["fields"]["region"] is None]
