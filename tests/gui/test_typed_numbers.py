import pointer
import pytest
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QLineEdit

from estimation.errors import InputError
from estimation.model.edits import remove_terms
from gui.widgets.fields import NumberField, typed_number


@pytest.mark.parametrize(("text", "advice"), [("10.000", "10000 or 10."), ("−1.125", "-1125 or -1.1250.")])
def test_a_point_before_three_digits_is_ambiguous(text, advice):
    with pytest.raises(InputError) as refusal:
        typed_number(text)
    assert str(refusal.value).endswith(advice)


@pytest.mark.parametrize(
    ("text", "options", "value"),
    [
        ("0.125", {}, 0.125),
        ("1.1250", {}, 1.125),
        ("1234.567", {}, 1234.567),
        ("12.345", {"limits": (0, 100)}, 12.345),
        ("10.000", {"whole": True}, 10_000),
        ("1,000,000", {"whole": True}, 10**6),
    ],
)
def test_what_has_one_reading_is_taken(qtbot, text, options, value):
    field = NumberField("Value", **options)
    qtbot.addWidget(field)
    qtbot.keyClicks(field, text)
    assert field.number() == value
    field.show_value(value)
    assert field.number() == value


def test_a_refused_number_leaves_the_value_from_before(births):
    births.type("age", "30")
    births.type("age", "10.000")
    assert births.session.analysis.scenarios[births.session.analysis.scenario_place]["age"] == 30
    assert "two ways" in births.find(QLineEdit, "age").toolTip()


def test_a_value_still_being_typed_for_a_predictor_that_goes_harms_no_other_control(births):
    pointer.click(field := births.find(QLineEdit, "lwt"))
    births.session.apply(remove_terms(births.session.analysis.model, [("lwt",)]))
    births.qtbot.keyClicks(field, "5")
    births.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    births.tick("lwt")
    births.type("age", "30")
    assert births.session.analysis.scenarios[0]["age"] == 30
