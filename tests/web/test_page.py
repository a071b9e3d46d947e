"""The live page, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

import boxscore
import boxscore_server
from benchmarks.processes import free_port
from boxscore import Detections, GroundTruth

from .scenes import (
    BOX,
    MARKUP,
    SHORT_MARKUP,
    cells,
    expect_names_as_text,
    figure,
    send,
    send_two_cameras,
)


@pytest.fixture
def cameras(new_session):
    session = new_session(classes=["cat", "dog"])
    send_two_cameras(session)
    return session


def test_it_updates_while_a_stream_runs(page, visit, new_session):
    session = new_session(classes=["cat"])
    visit(session)
    expect(figure(page, "mAP")).to_have_text("n/a")
    expect(page.locator(".notice")).to_be_visible()
    with session.stream() as stream:
        stream.add("a", Detections([BOX], [0.9], [0]), GroundTruth([BOX], [0]))
        stream.add("b", Detections([BOX], [0.8], [0]))
        expect(figure(page, "Precision")).to_have_text("1.000")
        expect(page.locator("#progress")).to_have_text(
            "1 image scored · 1 waiting for ground truth"
        )
        stream.add("b", None, GroundTruth([], []))
        expect(figure(page, "Precision")).to_have_text("0.500")
        expect(cells(page, "classes", 10)).to_have_text(["1"])
    session.finish()
    expect(page.locator("#progress")).to_have_text("2 images scored · finished")
    session.delete()
    expect(page.locator("h1")).to_have_text("No such session")


def test_the_controls_change_the_query_and_survive_a_reload(page, visit, cameras):
    def enter(name, text):
        page.get_by_label(name).fill(text)
        page.get_by_label(name).press("Enter")

    visit(cameras)
    expect(figure(page, "Precision")).to_have_text("0.500")
    page.get_by_label("Protocol").select_option("yolo")
    expect(figure(page, "mAP")).to_have_text(re.compile(r"0\.49[78]"))
    enter("Score threshold", "0.5")
    expect(figure(page, "False alarms")).to_have_text("0")
    enter("Last images", "15")
    expect(figure(page, "Found")).to_have_text("3")
    page.get_by_label("Tag", exact=True).select_option("camera")
    page.get_by_label("Value", exact=True).select_option("gate")
    expect(figure(page, "mAP")).to_have_text("0.995")

    page.reload()
    expect(figure(page, "mAP")).to_have_text("0.995")
    expect(page.get_by_label("Value", exact=True)).to_have_value("gate")
    enter("Last images", "0")
    expect(page.locator("#headline .refusal")).to_contain_text("last must be 1 or more")
    enter("Last images", "")
    expect(figure(page, "Found")).to_have_text("12")


def test_the_overview_shows_the_sessions_numbers(page, visit, cameras):
    def plotted(panel, axis):
        chart = page.locator(f"#{panel} .js-plotly-plot").first
        return chart.evaluate(f"chart => chart.data[0].{axis}")

    visit(cameras)
    expect(cells(page, "classes")).to_have_text(["cat", "dog"])
    page.locator("#classes").get_by_role("button", name="FN").click()
    expect(cells(page, "classes")).to_have_text(["dog", "cat"])
    expect(cells(page, "groups", 3)).to_have_text(["1.000", "0.000"])
    expect(cells(page, "latency", 3)).to_have_text(["10.00", "10.00"])
    assert plotted("trend", "y") == [1] * 6 + [0] * 6
    assert plotted("confusion", "text") == [["12", "", ""], ["", "", "12"], ["", "12", ""]]
    expect(page.locator("#curves h3")).to_have_text(["PR, area 0.500", "Box ROC, area 1.000"])
    page.locator("#curves select").select_option("cat")
    expect(page.locator("#curves h3")).to_have_text(["PR, area 1.000", "Box ROC, area n/a"])


def test_many_classes_are_paged_and_searched(page, visit, new_session):
    session = new_session(classes=[f"class {n}" for n in range(1203)])
    send(session, 0, 3, label=1202, called=700)
    visit(session)
    table = page.locator("#classes")
    table.get_by_text("Next").click()
    expect(table.locator(".pager")).to_contain_text("11 to 20 of 1,203")
    table.get_by_role("searchbox").fill("1202")
    expect(cells(page, "classes")).to_have_text(["class 1202"])
    expect(page.locator("#confusion .ytick")).to_have_count(21)
    expect(page.locator("#confusion .ytick").nth(19)).to_have_text("class 1202")


def test_errors_lead_to_images_and_their_boxes(page, visit, cameras):
    send(cameras, 24, 1, called=1, score=0.95)
    visit(cameras, tab="Errors")
    expect(cells(page, "breakdown", 3)).to_have_text(["1", "0", "0", "0", "12", "12"])
    expect(page.locator("#calibration h3")).to_contain_text(f"ECE {cameras.calibration().ece:.3f}")
    expect(page.locator("#label-errors tbody tr").first).to_have_text("frame-24dog0.950cat")

    worst = page.locator("#worst-images")
    worst.get_by_label("Most").select_option("misses")
    worst.get_by_role("button", name="Next").first.click()
    expect(cells(page, "worst-images")).to_have_text(["frame-22", "frame-23", "frame-24"])
    worst.get_by_role("button", name="frame-23").click()
    expect(worst.locator("h3").last).to_contain_text("frame-23")
    expect(worst.locator(".object title")).to_have_text("object 0: dog, missed")
    expect(worst.locator(".detection rect")).to_have_attribute("x", "100")


def test_intervals_and_comparisons_run_on_request(page, visit, new_session, cameras):
    better, unrelated = new_session(classes=["cat", "dog"]), new_session(classes=["cat", "dog"])
    send(better, 0, 12)
    send(better, 12, 12, label=1)
    send(unrelated, 0, 12, label=1)
    visit(cameras, tab="Compare")
    page.get_by_role("button", name="Estimate").click()
    expect(cells(page, "uncertainty", 3).first).to_have_text("0.500 to 0.500")

    def compare_with(other):
        page.get_by_label("Other session").select_option(other.name)
        page.locator("#comparison").get_by_role("button", name="Compare").click()

    compare_with(better)
    expect(page.locator(".verdict")).to_contain_text(f"{better.name} is better on the 24 images")
    expect(cells(page, "comparison", 4).first).to_have_text("+0.500")
    compare_with(unrelated)
    expect(page.locator("#comparison .refusal")).to_contain_text("frame-00")


def test_a_classification_session_has_its_own_view(page, visit, new_session):
    session = new_session(task="classification", classes=["cat", "dog"])
    with session.stream() as stream:
        for number, label in enumerate([0, 0, 0, 1]):
            stream.add(number, Detections(None, [2.0, -1.0], [0, 1]), GroundTruth(None, [label]))
    visit(session)
    expect(figure(page, "Top-1 accuracy")).to_have_text("0.750")
    expect(cells(page, "classes", 10)).to_have_text(["0", "3"])
    expect(page.locator("#curves h3").last).to_have_text("ROC, area 0.500")
    expect(page.locator(".refusal")).to_have_text([re.compile("calibration needs scores")])


def test_names_with_markup_show_as_text(page, server, client):
    session = client.session(MARKUP, box_format="xywh", classes=[MARKUP, SHORT_MARKUP])
    with session.stream() as stream:
        sides = Detections([BOX], [0.9], [1]), GroundTruth([BOX], [0])
        stream.add(MARKUP, *sides, tags={MARKUP: MARKUP}, timings={MARKUP: 1.0})
    page.goto(f"{server.dashboard}/#")
    page.get_by_role("link", name=MARKUP).click()
    page.get_by_label("Tag", exact=True).select_option(MARKUP)
    page.get_by_label("Value", exact=True).select_option(MARKUP)
    expect(page.locator("#headline .about")).to_contain_text(f"with {MARKUP} = {MARKUP}")
    expect_names_as_text(page)


def test_it_asks_only_for_what_is_on_screen_and_out_of_date(page, visit, cameras):
    def asked_until_two_polls_pass():
        for _ in range(2):
            page.wait_for_event("response", lambda response: response.url.endswith("GetSession"))
        methods = {url.rpartition("/")[2] for url in urls if "/api/" in url}
        urls.clear()
        return methods - {"GetSession"}

    urls = []
    page.goto("about:blank")
    page.on("request", lambda request: urls.append(request.url))
    page.set_viewport_size({"width": 1300, "height": 500})
    visit(cameras)
    expect(page.locator("#curves h3").first).to_contain_text("area")
    assert asked_until_two_polls_pass() == {"GetTags", "GetMetrics", "GetTrend", "GetCurves"}
    assert asked_until_two_polls_pass() == set()
    page.locator("#confusion").scroll_into_view_if_needed()
    expect(page.locator("#confusion .ytick")).to_have_count(3)


def test_a_panel_rests_in_proportion_to_its_answers(page, server):
    page.goto(f"{server.dashboard}/#")
    verdicts = page.evaluate("""async () => {
        const pace = new (await import("./static/pacing.js")).Pace();
        pace.record(0, 5000);
        const afterOneSlowAnswer = pace.isRested(5000);
        pace.record(5000, 6000);
        return {
            afterOneSlowAnswer,
            alone: [pace.isRested(14999), pace.isRested(15000)],
            amongFour: [pace.isRested(41999, 4), pace.isRested(42000, 4)],
            onceIngestPauses: [pace.isQuiet(8999, 6000), pace.isQuiet(9000, 6000)],
        };
    }""")
    assert verdicts.pop("afterOneSlowAnswer")
    assert list(verdicts.values()) == [[False, True]] * 3


def test_it_starts_empty_and_reconnects_after_a_restart(page, tmp_path):
    port = free_port()
    with boxscore_server.embedded(tmp_path, http_port=port) as address:
        page.goto(address.dashboard)
        expect(page.get_by_text("No sessions yet")).to_be_visible()
        exec(page.locator("pre").inner_text().replace("localhost:50051", address), {})
        page.get_by_role("link", name="my-model").click()
        expect(figure(page, "Found")).to_have_text("1")
    expect(page.locator("#connection")).to_contain_text("Reconnecting")
    expect(figure(page, "Found")).to_have_text("1")
    restarted = boxscore_server.embedded(tmp_path, http_port=port)
    with restarted as address, boxscore.connect(address) as client:
        send(client.session("my-model"), 0, 2)
        expect(figure(page, "Found")).to_have_text("3")
        expect(page.locator("#connection")).to_have_text("Live")


def test_it_asks_for_a_token_and_keeps_it_out_of_urls(page):
    def sign_in(token):
        page.get_by_label("Token").fill(token)
        page.get_by_role("button", name="Sign in").click()

    urls = []
    page.on("request", lambda request: urls.append(request.url))
    with boxscore_server.embedded(http_port=0, tokens=("w",), read_tokens=("s3cret",)) as address:
        with boxscore.connect(address, token="w") as client:
            send(client.session("guarded", box_format="xywh"), 0, 2)
        page.goto(f"{address.dashboard}/#session=guarded")
        sign_in("guess")
        expect(page.get_by_role("alert")).to_contain_text("does not know")
        sign_in("s3cret")
        expect(figure(page, "Found")).to_have_text("2")
    assert not [url for url in [*urls, page.url] if "s3cret" in url]
