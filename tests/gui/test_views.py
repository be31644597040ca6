import pytest

from estimation.project.views import VIEWS
from gui.page import OnScreen

TABS = {"data": "Data", "effects": "Effects", "checks": "Checks", "compare": "Compare", "study": "Study"}


@pytest.mark.parametrize("example", ["Shuttle O-rings", "A coin"])
def test_every_view_that_applies_has_a_page_that_fills(app, example):
    app.example(example)
    shown = 0
    for view in VIEWS:
        if not view.why_not(app.session.analysis) and view.has_content(OnScreen(app.session)):
            way = ["Effects", "Hand over"] if view.place == "handover" else [TABS.get(view.place, "Results")]
            app.tab(*way, *[view.title] * (view.place in (*TABS, "estimates", "handover")))
            if view.title == "Groups" and example == "A coin":
                continue  # it has no other column
            if view.title == "Groups":
                app.pick("Groups by", "Pressure")
            pages = [each for each in app.pages(view.title) if each.isVisible()]
            assert pages and (view.place == "notes" or not pages[0].veil.is_covering), view.title
            shown += 1
    assert shown > 10
