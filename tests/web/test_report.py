"""The report, opened from a file with no network."""

import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from boxscore import InvalidArgument
from boxscore_core import Detections, Evaluator, GroundTruth
from boxscore_server.web import write_report

from .firefox import evaluate_in_firefox
from .scenes import (
    BOX,
    ELSEWHERE,
    MARKUP,
    SHORT_MARKUP,
    cells,
    expect_names_as_text,
    figure,
    labels,
    open_tab,
    save_picture,
)


@pytest.fixture
def open_report(page, tmp_path):
    path, urls = tmp_path / "report.html", []

    def write_and_open(evaluator, title="A run", **query):
        write_report(evaluator, path, title=title, **query)
        page.goto("about:blank")
        page.context.set_offline(True)
        page.on("request", lambda request: urls.append(request.url))
        page.goto(path.as_uri())

    yield write_and_open
    assert [url for url in urls if not url.startswith("data:")] == [path.as_uri()]


def test_it_shows_the_dashboards_view_of_the_query(page, open_report):
    evaluator = Evaluator(box_format="xywh", classes=["cat", "dog"])
    for number in range(50):
        is_cat = number < 10
        found = Detections([BOX if is_cat else ELSEWHERE], [9 if is_cat else 3], [int(not is_cat)])
        evaluator.add_batch([number], found, GroundTruth([BOX], found.labels))
    open_report(evaluator, protocol="voc12", score_threshold=5)
    expect(figure(page, "mAP")).to_have_text("0.500")
    expect(figure(page, "False alarms")).to_have_text("0")
    expect(page.locator("#headline .about")).to_contain_text("voc12")
    page.locator("#curves select").select_option("cat")
    expect(page.locator("#curves h3").first).to_have_text("PR, area 1.000")

    expect(page.locator("#groups, #latency")).to_have_count(0)

    open_tab(page, "Errors")
    expect(page.locator("#calibration .refusal")).to_contain_text("probabilities")
    worst = page.locator("#worst-images")
    for first in ("20", "30"):
        worst.get_by_role("button", name="Next").click()
        expect(cells(page, "worst-images").first).to_have_text(first)
    cut = "21 to 30 of 40. The report holds only the first 30"
    expect(worst.locator(".pager span")).to_have_text(cut)
    expect(worst.get_by_role("button", name="Next")).to_be_disabled()
    worst.get_by_role("link", name="39").click()
    expect(labels(page)).to_have_text(["dog"])
    page.keyboard.press("Escape")

    page.get_by_role("link", name="missed").click()
    expect(page.locator("#gallery .pager")).to_contain_text("holds only the first 12")


def test_it_and_the_live_page_work_in_firefox(tmp_path, server, new_session, pictures):
    save_picture(pictures / "fox.png")
    sides = Detections([BOX], [0.9], [1]), GroundTruth([BOX], [0])
    evaluator = Evaluator(box_format="xywh", classes=["cat", "dog"])
    evaluator.add("a", *sides, file_name="fox.png")
    write_report(evaluator, tmp_path / "out.html", title="A run", images=pictures)
    session = new_session(classes=["cat", "dog"])
    with session.stream() as stream:
        stream.add("a", *sides, file_name="fox.png")
    seen = evaluate_in_firefox(
        [(tmp_path / "out.html").as_uri(), f"{server.dashboard}/#session={session.name}"],
        """(async () => {
            const find = async (selector) => {
                while (!document.querySelector(selector)) await new Promise(r => setTimeout(r, 20));
                return document.querySelector(selector);
            };
            const tick = (await find("#confusion .ytick")).textContent;
            (await find("#classes td a")).click();
            (await find(".tile:has(image)")).click();
            const picture = await find("#viewer image");
            await picture.decode();
            const label = (await find("#viewer .label text")).textContent;
            return [tick, label, picture.getBoundingClientRect().width > 200];
        })()""",
    )
    assert seen == [["cat", "dog 0.90", True]] * 2


def test_names_with_markup_show_as_text(page, open_report):
    evaluator = Evaluator(box_format="xywh", classes=[MARKUP, SHORT_MARKUP])
    sides = Detections([BOX], [0.9], [1]), GroundTruth([BOX], [0])
    evaluator.add_batch([MARKUP], *sides, tags={MARKUP: [MARKUP]}, timings={MARKUP: [1.0]})
    open_report(evaluator, title=MARKUP)
    expect(page).to_have_title(MARKUP)
    expect_names_as_text(page)


def test_a_classification_report(page, open_report):
    evaluator = Evaluator(task="classification", classes=["constructor", "dog", "emu"])
    for number, (label, score) in enumerate([(0, 0.9), (1, 0.2), (1, 0.6)]):
        guesses = Detections(None, [score, 1 - score], [0, 1])
        evaluator.add_batch([number], guesses, GroundTruth(None, [label]))
    open_report(evaluator, score_threshold=0.6)
    expect(figure(page, "Top-1 accuracy")).to_have_text("0.667")
    # Every JavaScript object has a "constructor", which is not this class's threshold.
    expect(page.locator("#curves h3").last).to_have_text("ROC, area 1.000")
    expect(page.locator("#curves .about")).to_contain_text("0.6: precision 0.500, recall 1.000")

    page.locator("#curves select").select_option("emu")
    sentence = "There is no prediction of emu to rank: 0 missed."
    expect(page.locator("#curves .message")).to_have_text(sentence)
    expect(page.locator("main")).not_to_contain_text(re.compile("coco|IoU|detection|object", re.I))


def test_a_report_of_nothing_says_so(page, open_report):
    open_report(Evaluator(box_format="xywh"))
    expect(figure(page, "mAP")).to_have_text("n/a")
    expect(page.locator(".notice")).to_be_visible()
    expect(page.locator(".grid .panel")).to_have_count(0)


def test_a_bad_query_writes_no_file(tmp_path):
    with pytest.raises(InvalidArgument, match="protocol"):
        write_report(Evaluator(box_format="xywh"), tmp_path / "out.html", title="", protocol="x")
    assert not list(tmp_path.iterdir())


def test_importing_the_writer_loads_no_web_or_chart_package():
    script = "import sys, boxscore_server.web; print({'aiohttp', 'plotly'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
