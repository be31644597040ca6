import pytest
from every_design import DESIGNS, write_design

from estimation.project.views import VIEWS
from gui.page import OnScreen

TABS = {"data": "Data", "effects": "Effects", "checks": "Checks", "compare": "Compare", "study": "Study"}


def visited(app):
    """Each view that applies, with the veil of its page while that is in view."""
    for view in VIEWS:
        if not view.why_not(app.session.analysis) and view.has_content(OnScreen(app.session)):
            way = ["Effects", "Hand over"] if view.place == "handover" else [TABS.get(view.place, "Results")]
            app.tab(*way, *[view.title] * (view.place in (*TABS, "estimates", "handover")))
            if view.place != "notes":
                yield view, next(each for each in app.pages(view.title) if each.isVisible()).veil


@pytest.mark.parametrize("example", ["Shuttle O-rings", "A coin"])
def test_every_view_that_applies_has_a_page_that_fills(app, example):
    app.example(example)
    shown = 0
    for view, veil in visited(app):
        if view.title == "Groups" and example == "A coin":
            continue  # it has no other column
        if view.title == "Groups":
            app.pick("Groups by", "Pressure")
        assert not veil.is_covering, view.title
        shown += 1
    assert shown > 10


@pytest.mark.parametrize("design", DESIGNS)
def test_every_view_of_every_design_fills_or_says_why_not(app, design, tmp_path):
    app.open(write_design(tmp_path, design))
    filled = 0
    for view, veil in visited(app):
        assert not veil.is_covering or (veil.message and "unexpected" not in veil.message), view.title
        filled += not veil.is_covering
    assert filled > 12
