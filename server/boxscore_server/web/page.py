"""The page's files, and the policy that it runs under."""

import base64
import hashlib
import html
import json
import posixpath
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any

STATIC = Path(__file__).with_name("static")
STYLE_SHEETS = ("style.css", "viewer.css")

# Plotly adds an empty <style> and fills it through the CSSOM, so it needs no 'unsafe-inline'.
# The browser does block its style sheet for maps, which the page does not draw.
_EMPTY_STYLE = f"'sha256-{base64.b64encode(hashlib.sha256().digest()).decode()}'"
_RELATIVE_IMPORT = re.compile(r'(?<=from ")\.[^"]+')


def embedded(value: Any) -> str:
    """JSON with no `<`, which is the only way for text to end a script element."""
    return json.dumps(value, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")


def _module_url(name: str) -> str:
    """A data: URL has no folder, so its imports are renamed to the keys of the import map."""
    source = _RELATIVE_IMPORT.sub(
        lambda path: posixpath.normpath(posixpath.join(posixpath.dirname(name), path[0])),
        (STATIC / name).read_text("utf-8"),
    )
    named = f"{source}\n//# sourceURL={name}"  # for stack traces
    return f"data:text/javascript;charset=utf-8;base64,{base64.b64encode(named.encode()).decode()}"


@cache
def _import_map() -> str:
    names = sorted(file.relative_to(STATIC).as_posix() for file in STATIC.rglob("*.js"))
    return embedded({"imports": {name: _module_url(name) for name in names}})


def modules(entry: str, nonce: str) -> str:
    """Every module, inline: a request for each takes a browser a third of a second in all."""
    return f"""<script nonce="{nonce}" type="importmap">{_import_map()}</script>
  <script nonce="{nonce}" type="module">import "{entry}";</script>"""


def chart_library() -> Path:
    """Plotly's script, found without the cost of importing its package."""
    spec = find_spec("plotly")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("the dashboard needs the plotly package", name="plotly")
    return Path(spec.origin).with_name("package_data") / "plotly.min.js"


def content_policy(source: str) -> str:
    """Scripts and styles from `source` alone. Pictures and heat maps are data: URLs."""
    return (
        f"default-src 'none'; script-src {source}; style-src {source} {_EMPTY_STYLE}; "
        "img-src data:; base-uri 'none'; form-action 'none'"
    )


def render_page(title: str, assets: str) -> str:
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"))
    return template.substitute(title=html.escape(title), assets=assets)
