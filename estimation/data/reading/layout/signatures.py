"""Headers that a known program writes, and that can be told by its marks."""

import re
from collections.abc import Sequence

from estimation.data.reading.layout.edges import Layout
from estimation.data.reading.layout.source import Row

_PLAIN_ANSWERS = ("", "Response", "Open-Ended Response")
_NAMES_A_CASE = re.compile(r"(^|[\W_])(id|no|nr|num|number|case|row|index|subject|patient|record|obs)([\W_]|$)", re.I)


def signed_layout(head: Sequence[Row], header_row: int | None, separator: str | None) -> Layout | None:
    rows = [row for row in head if not row.is_empty()]
    if len(rows) < 3 or header_row not in (None, rows[0].line):
        return None
    return _qualtrics(rows) or _survey_monkey(rows) or _row_names(rows, separator)


def _qualtrics(rows: Sequence[Row]) -> Layout | None:
    """Names, then the wording of the questions, and in a text file a row of import IDs."""
    names, wordings = rows[0].texts(), rows[1].texts()
    has_ids = all(text.startswith('{"ImportId"') for text in rows[2].texts())
    if len(names) != len(wordings) or not (
        has_ids or ("ResponseId", "Response ID") in zip(names, wordings, strict=True)
    ):
        return None
    labels = tuple("" if text == name else " ".join(text.split()) for name, text in zip(names, wordings, strict=True))
    note = "Read as a Qualtrics export. The wording of each question is its label."
    return Layout(tuple(names), rows[0].line, tuple(rows[1 : 2 + has_ids]), len(names), (note,), labels)


def _survey_monkey(rows: Sequence[Row]) -> Layout | None:
    """Questions, each over the word Response or over its options."""
    questions, options = rows[0].texts(), rows[1].texts()
    if len(questions) != len(options) or questions[0].lower() not in ("respondent id", "respondent_id") or options[0]:
        return None
    if not (
        set(options) & set(_PLAIN_ANSWERS[1:]) or (len(options) > 1 and questions[1].lower().startswith("collector"))
    ):
        return None
    names, question = [], ""
    for own, option in zip(questions, options, strict=True):
        question = own or question
        names.append(own if option in _PLAIN_ANSWERS else f"{question} – {option}")
    note = "Read as a SurveyMonkey export. A question with several columns has each option in their names."
    return Layout(tuple(names), rows[0].line, (rows[1],), len(names), (note,))


def _row_names(rows: Sequence[Row], separator: str | None) -> Layout | None:
    """R's write.table starts each row with its name or number, and gives that no cell in the header."""
    names, body = rows[0].texts(), [row.texts() for row in rows[1:]]
    if not all(names) or any(len(cells) != len(names) + 1 or not cells[-1] for cells in body):
        return None  # a last column without a name would leave gaps
    labels = [cells[0] for cells in body]
    if len(set(labels)) < len(labels):
        return None
    # With any separator but write.table's own, the first cell may be an ID, or a decimal comma may split the last.
    is_split = separator == "," and all(row[-2].lstrip("-").isdecimal() and row[-1].isdecimal() for row in body)
    if separator != " " and (_NAMES_A_CASE.search(names[0]) or is_split or not all(map(str.isdecimal, labels))):
        return None
    note = "The header has no cell for the first column, so that is read as R’s row names. Check the columns’ names."
    return Layout(("Row name", *names), rows[0].line, (), len(names) + 1, (note,))
