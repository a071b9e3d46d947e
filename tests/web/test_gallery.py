"""The gallery, the ways into it, and real pictures under the boxes."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from boxscore import Detections, GroundTruth

from .scenes import BOX, cells, choose, chosen, colour_in, open_tab, save_picture, send


def captions(page):
    return page.locator(".tile strong")


def test_a_cell_a_class_a_slice_and_a_kind_lead_to_their_examples(page, visit, cameras):
    long = "COCO_val2014_000000000761.jpg"
    send(cameras, 24, 2, called=1, score=0.95, tags={"camera": "gate"}, file_name=long)
    mistaken = ["dog 0.95 on cat"] * 2
    visit(cameras)
    matrix = page.locator("#confusion .nsewdrag")
    size = matrix.bounding_box()
    matrix.click(position={"x": size["width"] / 2, "y": size["height"] / 6}, force=True)
    expect(page.locator("#gallery h2")).to_have_text("cat called dog")
    expect(captions(page)).to_have_text(mistaken)
    expect(page.locator(".tile").first.get_by_title(long)).to_contain_text("…0000761.jpg")

    for panel, name in (("classes", "cat"), ("groups", "gate")):
        page.go_back()
        page.locator(f"#{panel}").get_by_role("link", name=name).click()
        expect(captions(page)).to_have_text(mistaken)
    expect(chosen(page, "Value")).to_have_text("gate")
    choose(page, "Kind", "missed")
    expect(page.locator("#gallery .message")).to_have_text("There are no such errors.")

    choose(page, "Tag", "none")
    open_tab(page, "Errors")
    page.get_by_role("link", name="background").click()
    expect(captions(page)).to_have_text(["dog 0.30"] * 12)
    captions(page).nth(1).click()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#viewer h2")).to_have_text("frame-14")
    expect(page.locator("#viewer tr.active")).to_contain_text("detection 0")


@pytest.mark.parametrize(
    ("normalized", "box", "size"),
    [
        (False, BOX, None),
        (False, [value * 3 for value in BOX], (600, 300)),
        (True, [0.05, 0.1, 0.2, 0.4], None),
    ],
)
def test_boxes_line_up_with_the_picture(page, visit, new_session, pictures, normalized, box, size):
    save_picture(pictures / "lined up.png")
    session = new_session(normalized=normalized)
    with session.stream() as stream:
        sides = Detections([], [], []), GroundTruth([box], [0])
        stream.add(196, *sides, size=size, file_name="lined up.png")
    visit(session, tab="Errors")
    expect(cells(page, "worst-images")).to_have_text("lined up.png")
    expect(page.locator("#worst-images img")).to_be_visible()
    open_tab(page, "Gallery")
    for within in (".tile", "#viewer"):
        expect(page.locator(f"{within} image")).to_be_visible()
        outline = page.locator(f"{within} .outline").bounding_box()
        screen = Image.open(io.BytesIO(page.screenshot()))
        assert outline["width"] == pytest.approx(outline["height"], rel=0.02)
        assert colour_in(screen, outline, (0.1, 0.1), (0.9, 0.9)) == {"green"}
        assert colour_in(screen, outline, (-0.1, 0.5), (1.1, 0.5), (0.5, -0.1)) == {"blue"}
        if within == ".tile":
            captions(page).click()


def test_zooming_into_a_huge_picture_fetches_its_detail(page, visit, new_session, pictures):
    Image.new("L", (5000, 2500)).save(pictures / "huge.jpg")
    session = new_session()
    send(session, 0, 1, file_name="huge.jpg")
    visit(session, image="frame-00")
    expect(page.locator("#viewer image")).to_have_attribute("width", "5000")
    page.get_by_role("button", name="Zoom in").click(click_count=4)
    expect(page.locator("#viewer image")).to_have_count(2)
    assert float(page.locator("#viewer image").last.get_attribute("width")) < 2048


def test_an_image_is_looked_up_by_name_and_a_lacking_picture_is_explained(page, visit, cameras):
    send(cameras, 24, 1, file_name="night/Owl.jpg")
    visit(cameras)
    page.get_by_label("Find an image").fill("frame-1")
    expect(page.locator(".offers")).to_contain_text("and 2 more")
    page.get_by_label("Find an image").fill("owl")
    page.keyboard.press("Enter")
    expect(page.locator("#viewer h2")).to_have_text("night/Owl.jpg")
    expect(page.locator("#viewer .notice")).to_contain_text("has no picture 'night/Owl.jpg'")
    expect(page.locator("#viewer .outline")).to_have_count(2)
