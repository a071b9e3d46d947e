"""The list of sessions."""

import uuid

import pytest
from playwright.sync_api import expect

import boxscore
import boxscore_server
from boxscore import Detections, GroundTruth

from .scenes import cells, choose, plotted, send


@pytest.fixture
def epochs(page, server, client):
    """Three sessions by epoch, on a list that a search has narrowed to them."""
    run, sessions = uuid.uuid4().hex[:8], {}
    for epoch, found in ((10, 3), (2, 1), (7, 4)):
        metadata = {"epoch": epoch, "run": run}
        sessions[epoch] = client.session(
            f"epoch-{epoch} {run}", box_format="xywh", metadata=metadata
        )
        send(sessions[epoch], 0, found)
        send(sessions[epoch], found, 4 - found, found=False, score=0.1)
    sessions[2].finish()
    sessions[7].finish()
    page.goto(f"{server.dashboard}/#")
    page.get_by_role("searchbox").fill(f"run={run}")
    expect(cells(page, "sessions", 2)).to_have_text(["1.000", "0.257", "unfinished0.752"])
    return sessions


def expect_order(page, epochs, *order):
    expect(cells(page, "sessions")).to_have_text([epochs[epoch].name for epoch in order])


def sort_by(page, heading):
    page.get_by_role("button", name=heading, exact=True).click()


def test_it_is_newest_first_and_sorts_by_figures_names_and_metadata(page, epochs):
    expect_order(page, epochs, 7, 2, 10)
    for heading, order in (("mAP", (7, 10, 2)), ("Session", (2, 7, 10)), ("epoch", (10, 7, 2))):
        sort_by(page, heading)
        expect_order(page, epochs, *order)
    search, table = (page.locator(part).bounding_box() for part in ("[type=search]", "table"))
    assert search["y"] < table["y"]


def test_a_classifier_shows_its_accuracy_and_nothing_about_boxes(page, server, new_session):
    run = {"run": uuid.uuid4().hex}
    classifier = new_session(task="classification", metadata=run)
    with classifier.stream() as stream:
        stream.add("a", Detections(None, [0.9], [1]), GroundTruth(None, [0]))
    classifier.finish()
    page.goto(f"{server.dashboard}/#sessions.find={run['run']}")
    headings = page.locator("#sessions th")
    expect(headings.nth(1)).to_have_text("Top-1")
    expect(cells(page, "sessions", 2)).to_have_text("0.000")

    for protocol in ("coco", "voc12"):
        new_session(protocol=protocol, metadata=run)
    expect(headings).to_contain_text(["Session", "mAP", "Top-1", "Protocol", "run"])
    expect(cells(page, "sessions", 4)).to_have_text(["voc12", "coco", ""])


def test_it_charts_a_figure_over_the_epoch(page, epochs):
    choose(page, "Figure", "Recall")
    expect(page.locator("#progress-chart .ytitle")).to_have_text("Recall")
    chart = [plotted(page, "progress-chart", field) for field in ("x", "y", "marker.symbol")]
    assert chart == [[2, 7, 10], [0.25, 1, 0.75], ["circle", "circle", "circle-open"]]
    page.locator("#progress-chart .point").first.click(force=True)
    expect(page.locator("h1")).to_have_text(epochs[2].name)


def test_updates_keep_the_focus_the_selection_and_a_click(page, epochs):
    def grow(first, count, **how):
        send(epochs[10], first, count, **how)
        return page.locator("tr", has_text=epochs[10].name).get_by_text(
            str(first + count), exact=True
        )

    sort_by(page, "mAP")
    link = page.get_by_role("link", name=epochs[10].name)
    link.focus()
    link.evaluate("link => getSelection().selectAllChildren(link)")
    expect(grow(4, 1)).to_be_visible()
    assert page.evaluate("String(getSelection())") == epochs[10].name
    grow(5, 40, found=False)
    expect_order(page, epochs, 7, 2, 10)
    expect(link).to_be_focused()

    page.evaluate("getSelection().empty()")
    link.hover()
    page.mouse.down()
    grow(45, 200)
    for _ in range(3):
        page.wait_for_event("response", lambda response: response.url.endswith("ListSessions"))
    page.mouse.up()
    expect(page.locator("h1")).to_have_text(epochs[10].name)


def test_a_stale_figure_is_marked(page, postgres):
    url = postgres.new_database()
    with (
        boxscore_server.embedded(database=url) as writing,
        boxscore_server.embedded(database=url, http_port=0) as showing,
        boxscore.connect(writing) as client,
    ):
        session = client.session("run", box_format="xywh")
        send(session, 0, 1)
        page.goto(showing.dashboard)
        expect(cells(page, "sessions", 2)).to_have_text("unfinished1.000")
        send(session, 1, 1, found=False)
        expect(cells(page, "sessions", 2)).to_have_text("stale1.000")
