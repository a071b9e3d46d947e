"""The page's files, and the policy that it runs under."""

import base64
import hashlib
import html
from importlib.util import find_spec
from pathlib import Path
from string import Template

STATIC = Path(__file__).with_name("static")
STYLE_SHEETS = ("style.css", "viewer.css")

# Plotly adds an empty <style> and fills it through the CSSOM, so it needs no 'unsafe-inline'.
# The browser does block its style sheet for maps, which the page does not draw.
_EMPTY_STYLE = f"'sha256-{base64.b64encode(hashlib.sha256().digest()).decode()}'"


def module_names() -> list[str]:
    return sorted(file.relative_to(STATIC).as_posix() for file in STATIC.rglob("*.js"))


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
