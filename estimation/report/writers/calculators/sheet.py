"""A calculator as an Excel workbook. Formulas refer to cells, and hold none of the user's text."""

from typing import Any, BinaryIO

from estimation.report.writers.calculators.form import Field, Form
from estimation.report.writers.workbook import workbook, write_text

_FIRST = 6  # the sheet's row of the first field
_OUTSIDE, _UNUSABLE = "Outside the data", "Not a usable value"


def write_sheet(form: Form, stream: BinaryIO) -> None:
    with workbook(stream) as book:
        front, terms, levels = (book.add_worksheet(name) for name in ("Calculator", "Equation", "Levels"))
        entry = {"border": 1, "bg_color": "#FFF9E5", "align": "right", "valign": "top", "text_wrap": True}
        styles = {
            "title": book.add_format({"bold": True, "font_size": 14}),
            "bold": book.add_format({"bold": True}),
            "words": book.add_format({"text_wrap": True, "valign": "top"}),
            "answer": book.add_format({"bold": True, "font_size": 14, "num_format": "0.0%", "align": "right"}),
            "number": book.add_format(entry),
            "text": book.add_format(entry | {"num_format": "@"}),
        }
        ranges, line = [], 1
        for field in form.fields:
            for place, level in enumerate(field.levels):
                write_text(levels, line - 1 + place, 0, level)
            ranges.append(range(line, line := line + len(field.levels)))
        levels.set_column(0, 0, 50)
        _write_fields(front, form, ranges, styles)
        chance = _write_terms(terms, form, ranges, styles["bold"])
        unusable = f'COUNTIF(D{_FIRST}:D{_FIRST + len(form.fields)},"{_UNUSABLE}")'
        front.write_formula("B4", f'=IF({unusable}>0,"Check the values",{chance})', styles["answer"], form.first_chance)


def _write_fields(sheet: Any, form: Form, ranges: list[range], styles: dict[str, Any]) -> None:
    sheet.hide_gridlines(2)
    sheet.set_landscape()
    sheet.fit_to_pages(1, 0)
    for place, width in enumerate((44, 22, 30, 24)):
        sheet.set_column(place, place, width)
    write_text(sheet, 0, 0, form.title, styles["title"])
    sheet.merge_range(1, 0, 1, 3, "", styles["words"])
    write_text(sheet, 1, 0, form.about, styles["words"])
    sheet.set_row(1, 32)
    write_text(sheet, 3, 0, "Probability", styles["title"])
    for row, (field, lines) in enumerate(zip(form.fields, ranges, strict=True), _FIRST):
        choices = f"Levels!$A${lines.start}:$A${lines.stop - 1}"
        lines_needed = max(len(field.title) // 42, len(field.hint) // 30, *(len(each) // 20 for each in field.levels))
        sheet.set_row(row - 1, 15 * min(lines_needed + 1, 27))
        write_text(sheet, row - 1, 0, field.title, styles["words"])
        write_text(sheet, row - 1, 2, field.hint, styles["words"])
        if field.levels:
            write_text(sheet, row - 1, 1, field.levels[int(field.start)], styles["text"])
        else:
            sheet.write_number(row - 1, 1, field.start, styles["number"])
        if field.levels or field.is_flag:
            sheet.data_validation(
                row - 1, 1, row - 1, 1, {"validate": "list", "source": f"={choices}" if field.levels else [0, 1]}
            )
        sheet.write_formula(row - 1, 3, _check(field, f"B{row}", choices), styles["bold"], "")


def _check(field: Field, cell: str, choices: str) -> str:
    if field.levels:
        return f'=IF(SUMPRODUCT(--EXACT({choices},{cell}))=1,"","{_UNUSABLE}")'
    is_wrong = f"AND({cell}<>0,{cell}<>1)" if field.is_flag else f"{cell}<=0" if field.is_positive else "FALSE"
    remark = f'IF(OR({cell}<{field.extent[0]!r},{cell}>{field.extent[1]!r}),"{_OUTSIDE}","")'
    return f'=IF(ISNUMBER({cell}),IF({is_wrong},"{_UNUSABLE}",{remark}),"{_UNUSABLE}")'


def _write_terms(sheet: Any, form: Form, ranges: list[range], bold: Any) -> str:
    """Returns the formula of the probability."""

    def piece(field: int, kind: str, at: float) -> str:
        cell = f"Calculator!$B${_FIRST + field}"
        if kind == "level":
            return f"IF(EXACT({cell},Levels!$A${ranges[field][int(at)]}),1,0)"
        return {"value": cell, "square": f"{cell}^2", "log": f"LN({cell})", "cube": f"MAX({cell}-({at!r}),0)^3"}[kind]

    sheet.set_column(0, 0, 60)
    sheet.set_column(1, 5, 18)
    sheet.write_row(0, 0, ("Term", "Multiplied by", "Its value now"), bold)
    for row, term in enumerate(form.terms, 1):
        write_text(sheet, row, 0, term.text)
        sheet.write_number(row, 1, term.factor)
        sheet.write_formula(row, 2, "=" + ("*".join(piece(*each) for each in term.pieces) or "1"), None, "")
    last = len(form.terms) + 1
    total = f"SUMPRODUCT(Equation!B2:B{last},Equation!C2:C{last})"
    if len(form.offsets) == 1:
        return f"1/(1+EXP(-MAX({total},-700)))"
    sheet.write_row(0, 4, ("A group’s effect", "Its weight"), bold)
    for row, pair in enumerate(form.offsets, 1):
        sheet.write_row(row, 4, pair)
    end, (intercept, slope) = len(form.offsets) + 1, form.recalibration

    def mean(sign: str) -> str:
        return f"SUMPRODUCT(Equation!F2:F{end}/(1+EXP({sign}(MEDIAN({total},-500,500)+Equation!E2:E{end}))))"

    return f"1/(1+EXP(-({intercept!r})-({slope!r})*LN({mean('-')}/{mean('')})))"
