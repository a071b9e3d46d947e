"""What is printed around the figures is true of them."""

import pytest

from ..service.common import HIT, TRUTH

FILES = "gt.json", "dt.json"


@pytest.mark.parametrize(
    ("command", "settings"),
    [
        ("metrics", "coco AP at IoU 0.5 to 0.95; counts at IoU 0.5, score >= 0.5; last 9"),
        ("confusion", "coco; counts at IoU 0.5, score >= 0.5; last 9"),
        ("presence", "score >= 0.5; last 9"),
        ("errors", "coco; counts at IoU 0.5, any score; last 9"),
        ("curves", "coco; counts at IoU 0.5, any score; last 9"),
        ("thresholds", "coco; counts at IoU 0.5, any score; last 9"),
        ("latency", "last 9"),
    ],
)
def test_the_heading_names_a_threshold_only_where_it_counts(cli, pushed, command, settings):
    with_one = cli(command, pushed, "--last", 9, "--score-threshold", 0.5).out
    assert with_one.splitlines()[1] == settings
    assert (with_one == cli(command, pushed, "--last", 9).out) == ("score >=" not in settings)


def test_the_confidence_is_not_rounded(cli):
    outcome = cli("compare", "dt.json", "worse.json", "--truth", "gt.json", "--confidence", 0.995)
    assert "99.5% paired interval" in outcome.out


@pytest.mark.parametrize("tag", ["site_id", "per_image", "recall"])
def test_a_tag_heads_its_own_column(cli, new_session, tag):
    session = new_session()
    with session.stream() as stream:
        stream.add(1, HIT, TRUTH, tags={tag: "north"})
    *_, heading, row = cli("metrics", session.name, "--group-by", tag).out.splitlines()
    assert (heading.split()[0], row.split()[0]) == (tag, "north")


@pytest.mark.parametrize(
    ("arguments", "title"),
    [
        (["worst-images", *FILES, "--by", "false_alarms"], "Images ranked by false alarms"),
        (["label-errors", *FILES, "--min-score", 0.25], "Likely label errors, from score 0.25"),
        (["examples", *FILES], "Examples"),
        (["find-images", *FILES, "3"], "Images found"),
    ],
)
def test_a_page_says_how_many_rows_there_are_in_all(cli, arguments, title):
    total = cli(*arguments, "--json").json["total"]
    assert total > 2 and f"\n{title}: {total}\n" in cli(*arguments, "--page-size", 2).out
