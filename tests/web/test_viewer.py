"""The viewer of one image."""

import pytest
from playwright.sync_api import expect

from boxscore import Detections, GroundTruth

from .scenes import cells, choose, enter, labels

FOUND, MISSED, NOTHING = [20, 20, 60, 60], [200, 40, 60, 60], [300, 200, 40, 40]


@pytest.fixture
def yard(new_session):
    """A found cat, a missed dog, and two false alarms."""
    session = new_session(classes=["cat", "dog"])
    detections = Detections([FOUND, NOTHING, [100, 200, 40, 40]], [0.95, 0.87, 0.03], [0, 1, 0])
    with session.stream() as stream:
        stream.add("yard", detections, GroundTruth([FOUND, MISSED], [0, 1]), size=(400, 300))
    return session


def outlines(page, kind=""):
    return page.locator(f"#viewer .shape{kind} .outline")


def test_errors_come_first_with_their_class_and_score(page, visit, yard):
    visit(yard, image="yard")
    verdicts = ["missed", "background", "background", "found", "true positive"]
    expect(cells(page, "viewer", 4)).to_have_text(verdicts)
    expect(labels(page)).to_have_text(["dog", "dog 0.87", "cat 0.03", "cat 0.95"])
    expect(outlines(page, ".false_positive").first).to_have_css("stroke-opacity", "1")
    page.get_by_label("false alarms (2)").uncheck()
    expect(labels(page)).to_have_text(["dog", "cat 0.95"])
    expect(outlines(page)).to_have_count(3)


def test_a_crowd_of_faint_false_alarms_starts_hidden(page, visit, new_session):
    session = new_session()
    scores = [0.9, 0.8, *[0.1] * 40]
    with session.stream() as stream:
        stream.add("a", Detections([NOTHING] * 42, scores, [0] * 42), GroundTruth([], []))
    visit(session, image="a")
    expect(outlines(page)).to_have_count(5)
    page.get_by_label("faint false alarms (37)").check()
    expect(outlines(page)).to_have_count(42)
    visit(session, image="a", score="0.05")
    expect(page.get_by_label("false alarms (42)")).to_be_checked()


def test_a_box_and_its_row_highlight_each_other(page, visit, yard):
    visit(yard, image="yard")
    page.get_by_role("button", name="detection 1").hover()
    expect(outlines(page, ".active")).to_have_attribute("x", "300")
    outlines(page, ".missed").hover(force=True)  # its middle, far from the line
    expect(page.locator("#viewer tr.active")).to_contain_text("object 1")
    page.get_by_role("button", name="detection 0").click()
    page.locator("#viewer h2").hover()
    expect(outlines(page, ".active")).to_have_count(2)  # with the object that it found

    # As after a click in the gallery: the viewer opens under a pointer that has not moved.
    outlines(page, ".missed").hover(force=True)
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_have_count(0)
    visit(yard, image="yard", box="detection 1")
    expect(page.locator("#viewer .target:hover")).to_have_count(1)
    expect(page.locator("#viewer tr.active")).to_contain_text("detection 1")


def test_zoom_keeps_the_point_under_the_pointer(page, visit, yard):
    def missed():
        page.evaluate("new Promise(requestAnimationFrame)")
        return page.locator("#viewer .missed .outline").evaluate(
            "outline => outline.getBoundingClientRect().toJSON()"
        )

    visit(yard, image="yard")
    expect(page.locator("#viewer .notice")).to_contain_text("No picture")  # which moves the frame
    whole = missed()
    page.mouse.move(whole["x"], whole["y"])
    page.mouse.dblclick(whole["x"], whole["y"])
    near = pytest.approx((whole["x"], whole["y"], 2 * whole["width"]), abs=8)
    assert tuple(missed()[key] for key in ("x", "y", "width")) == near
    page.mouse.down()
    page.mouse.move(whole["x"] + 50, whole["y"])
    page.mouse.up()
    assert missed()["x"] == pytest.approx(whole["x"] + 50, abs=8)
    page.keyboard.press("0")
    assert missed() == whole
    page.keyboard.press("+")
    assert missed()["width"] > 1.4 * whole["width"]


def test_a_label_error_under_the_threshold_is_drawn(page, visit, yard):
    visit(yard, tab="Errors", score="0.9")
    cells(page, "label-errors").get_by_role("link").click()
    expect(outlines(page, ".below_threshold")).to_have_attribute("x", "300")
    expect(labels(page).first).to_have_text("dog 0.87")
    enter(page, "Score threshold", "0.5")
    expect(outlines(page, ".false_positive")).to_have_count(1)


def test_keys_step_through_a_list_across_its_pages(page, visit, cameras):
    visit(cameras, tab="Errors")
    page.get_by_role("link", name="frame-20").click()
    for key, number in (("Right", 21), ("Right", 22), ("Left", 21), ("Right", 22)):
        expect(page.locator("#viewer header .about")).to_contain_text("of 12")
        page.keyboard.press(f"Arrow{key}")
        expect(page.locator("#viewer h2")).to_have_text(f"frame-{number}")
        expect(page.locator("#viewer header .about")).to_contain_text(f"{number - 11} of 12")
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_have_count(0)
    expect(cells(page, "worst-images")).to_have_text(["frame-22", "frame-23"])


def test_two_models_side_by_side(page, visit, new_session, yard, cameras):
    better = new_session(truth_from=yard.name)
    with better.stream() as stream:
        stream.add("yard", Detections([FOUND, MISSED], [0.9, 0.8], [0, 1]))
    visit(yard, image="yard")
    choose(page, "Beside", better.name)
    expect(page.locator("#viewer h3")).to_have_text(
        [f"{yard.name} · 2 false alarms · 1 missed", f"{better.name} · 0 false alarms · 0 missed"]
    )
    page.get_by_role("button", name="Zoom in").click()
    left, right = page.locator("#viewer svg > g:first-child").all()
    expect(right).to_have_attribute("transform", left.get_attribute("transform"))
    choose(page, "Beside", cameras.name)
    expect(page.locator("#viewer .refusal")).to_contain_text("no image 'yard'")
