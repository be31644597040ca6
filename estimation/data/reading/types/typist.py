"""Decide each column's type from all of its cells, and name it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from estimation.data.reading import arrays
from estimation.data.reading.apostrophes import restored
from estimation.data.reading.options import DecimalMark, ImportOptions
from estimation.data.reading.types.collecting import Cells
from estimation.data.reading.types.dates import OTHER_DATE, ZONE_OFFSET, read_iso_dates
from estimation.data.reading.types.missing import means_no_number, means_no_word, means_nothing, says_null
from estimation.data.reading.types.number_styles import EXACT_WHOLE_NUMBERS, Style, survey
from estimation.data.reading.types.numbers import parse_numbers, read_numbers
from estimation.data.reading.types.words import restored_texts, text_column, tidy_text
from estimation.data.table import Column, DateColumn, NumberColumn, TextColumn, spell_number, undated_note
from estimation.errors import ImportOptionsError
from estimation.phrases import listed, quoted
from estimation.values import Flags, Floats

FEW_VALUES = 50  # a numeric column with no more than these may serve as categories, so keeps its spellings


class Draft:
    """A column's cells, and what they show by themselves about its type."""

    def __init__(self, cells: Cells, options: ImportOptions) -> None:
        self.cells = cells = replace(cells, texts=restored_texts(cells.texts))
        self.nothing = means_nothing(cells.texts, options.missing)
        self.no_number = self.nothing | means_no_number(cells.texts)
        self.counts = np.where(self.no_number, 0, cells.counts)
        self.survey = survey(cells.texts, self.counts, options.decimal)
        self.style = cells.style or self.survey.style
        self.sure = len(cells) - len(cells.codes)
        numbers = self.sure + self.counts[self.survey.numeric].sum()
        words = self.counts[~self.survey.numeric].sum()
        self.is_numeric = bool(numbers >= words) and not self.survey.is_code

    def is_empty(self) -> bool:
        return not self.sure and not arrays.to_numpy(pc.binary_length(self.cells.texts)).any()

    def lists_codes(self) -> bool:
        """Whether it looks like the answers to a tick-all question: rising codes with commas between, as in 1,3."""
        if self.sure or self.style.mark != "," or not self.is_numeric:
            return False
        texts = arrays.pick(self.cells.texts, ~self.no_number)
        if not arrays.matches(texts, r"^\d\d?(,[1-9]\d?)*$").all():
            return False
        lists = ([int(code) for code in text.split(",")] for text in texts.to_pylist())
        return all(each == sorted(set(each)) for each in lists)

    def needs_its_text(self) -> bool:
        """Whether cells that were converted early may have been converted wrongly."""
        return self.cells.style is not None and (not self.is_numeric or bool(self.survey.numeric.any()))

    def expected_style(self) -> Style | None:
        """From a column's first rows: the style of its numbers, if it is plainly one of many numbers."""
        many = np.count_nonzero(self.survey.numeric) > min(FEW_VALUES, max(10, 0.8 * len(self.cells)))
        if not (many and self.is_numeric) or self.sure or self.survey.is_mixed:
            return None
        if self.style.mark is None:
            largest = np.nanmax(np.abs(read_numbers(self.cells.texts, ".")))
            if self.survey.two_way.any() or largest >= EXACT_WHOLE_NUMBERS:
                return None
        return self.style


@dataclass
class Typist:
    """Turns the drafts of one file into columns, and notes what the user should know about them."""

    options: ImportOptions
    mark: DecimalMark | None  # the decimal mark that the file as a whole shows, if it shows just one
    separator: str | None
    notes: list[str]
    has_points: bool = False  # some column of numbers has decimal points
    nulls: tuple[str, ...] = ()  # how columns of numbers spell NULL, which is then missing among words too

    @classmethod
    def of(cls, drafts: Sequence[Draft], options: ImportOptions, separator: str | None = None) -> "Typist":
        drafts = list(dict.fromkeys(drafts))
        marks = {draft.style.mark for draft in drafts if draft.is_numeric} - {None}
        mark = options.decimal or (next(iter(marks)) if len(marks) == 1 else None)
        texts = (draft.cells.texts for draft in drafts if draft.is_numeric and draft.no_number.any())
        nulls = {word for each in texts for word in arrays.pick(each, says_null(each)).to_pylist()}
        return cls(options, mark, separator, [], "." in marks, tuple(nulls))

    def column(self, name: str, draft: Draft) -> Column:
        if self.has_points and not self.options.decimal and draft.lists_codes():
            self.notes.append(f"{quoted(name)} is read as lists of codes, since other numbers have decimal points.")
            return self._words(name, draft.cells)
        if draft.is_numeric:
            return self._numbers(name, draft)
        if draft.sure:
            return self._words(name, _spelled_out(draft.cells))
        return self._dates(name, draft) or self._words(name, draft.cells)

    def _words(self, name: str, cells: Cells) -> TextColumn:
        missing = means_nothing(cells.texts, (*self.options.missing, *self.nulls)) | means_no_word(cells.texts)
        return text_column(name, cells.texts, cells.codes, missing)

    def _dates(self, name: str, draft: Draft) -> DateColumn | None:
        texts = draft.cells.texts
        dates = read_iso_dates(texts)
        dates[draft.no_number] = np.datetime64("NaT", "s")
        odd = np.isnat(dates) & ~draft.no_number
        if not odd.any():
            if arrays.matches(texts, ZONE_OFFSET).any():
                self.notes.append(f"The times in {quoted(name)} name their time zones and are given in UTC.")
            return DateColumn(name, dates[draft.cells.codes])
        half = draft.counts.sum() / 2
        if draft.counts[odd].sum() < half:
            examples = listed([quoted(text) for text in arrays.pick(texts, odd)[:3].to_pylist()])
            self.notes.append(f"{quoted(name)} is read as text: besides dates, it holds {examples}.")
        elif draft.counts[arrays.matches(texts, f"^{OTHER_DATE}(?: |$)")].sum() > half:
            self.notes.append(undated_note(name))
        return None

    def _numbers(self, name: str, draft: Draft) -> NumberColumn:
        cells, mark = draft.cells, self._mark(name, draft)
        # A spreadsheet stores 12% as 0.12, so the text "12%" among stored numbers has no sure meaning.
        sign = "" if draft.style.sign == "%" and draft.sure and not cells.style else draft.style.sign
        if sign == "%":
            self.notes.append(f"{quoted(name)} is in percent: 12% is read as 12.")
        parsed = read_numbers(cells.texts, mark, sign)
        parsed[draft.no_number] = np.nan
        if draft.survey.is_mixed and not self.options.decimal:
            parsed[draft.survey.two_way & ~arrays.matches(cells.texts, f"[{mark}]")] = np.nan
        is_stray = np.isnan(parsed) & ~draft.no_number
        rest: Flags | slice = slice(None)
        if cells.numbers is None:
            values = parsed[cells.codes]
        else:
            values = cells.numbers
            if len(cells.codes):
                rest = np.isnan(values)
                values[rest] = parsed[cells.codes]
        for code in parse_numbers(self.options.missing, mark):
            values[values == code] = np.nan
        stray = None
        if is_stray.any():
            codes = np.full(len(values), -1, np.int32)
            codes[rest] = np.where(is_stray, np.cumsum(is_stray) - 1, -1)[cells.codes]
            stray = TextColumn(name, codes, tuple(arrays.to_strings(arrays.pick(cells.texts, is_stray))))
        return NumberColumn(name, values, spellings={} if draft.sure else _spellings(cells, parsed), stray=stray)

    def _mark(self, name: str, draft: Draft) -> DecimalMark:
        if draft.style.mark or not draft.survey.two_way.any():
            return draft.style.mark or self.mark or "."
        two_way = arrays.pick(draft.cells.texts, draft.survey.two_way)
        has_commas = bool(arrays.matches(two_way, "[,，]").any())
        if self.mark == "." and not has_commas:
            return "."
        example = two_way[0].as_py()
        readings = {mark: spell_number(float(read_numbers(two_way[:1], mark)[0])) for mark in _MARKS}
        # A program that separates cells with commas writes decimal points.
        mark = self.mark or ("." if self.separator == "," and not has_commas else None)
        if mark is None:
            raise ImportOptionsError(
                f"In the column {quoted(name)}, {quoted(example)} may mean {' or '.join(readings.values())}, "
                "and nothing else in the file settles it. Choose the decimal mark in the import options."
            )
        self.notes.append(
            f"In {quoted(name)}, {quoted(example)} is read as {readings[mark]}, going by the rest of the "
            "file. If that is wrong, choose the decimal mark in the import options."
        )
        return mark


_MARKS: tuple[DecimalMark, ...] = (".", ",")


def _spellings(cells: Cells, parsed: Floats) -> dict[float, str]:
    numeric = np.flatnonzero(~np.isnan(parsed))
    if len(np.unique(parsed[numeric[: 20 * FEW_VALUES]])) > FEW_VALUES:
        return {}
    rarest_first = numeric[np.argsort(-cells.counts[numeric], kind="stable")[::-1]]
    texts = arrays.to_strings(arrays.pick(cells.texts, rarest_first))
    commonest = dict(zip(parsed[rarest_first].tolist(), texts, strict=True))
    return {value: text for value, text in commonest.items() if text != spell_number(value)}


def _spelled_out(cells: Cells) -> Cells:
    """The cells of a text column in which some are stored as numbers, all as text."""
    assert cells.numbers is not None
    stored = ~np.isnan(cells.numbers)
    numbers, number_codes = np.unique(cells.numbers[stored], return_inverse=True)
    spelled = arrays.from_strings([spell_number(number) for number in numbers.tolist()])
    texts, recode = arrays.distinct(arrays.joined([cells.texts, spelled]))
    codes = np.empty(len(cells), np.int32)
    codes[~stored], codes[stored] = recode[cells.codes], recode[len(cells.texts) + number_codes]
    return replace(cells, texts=texts, codes=codes, numbers=None)


def distinct_names(given: dict[int, str]) -> tuple[list[str], list[str]]:
    """A tidy name of its own for the column at each place, and notes on those that had none."""
    tidy = dict(zip(given, restored([" ".join(tidy_text(name).split()) for name in given.values()]), strict=True))
    reserved = set(tidy.values())
    names: dict[str, None] = {}
    last_suffix: dict[str, int] = {}
    unnamed: list[str] = []
    repeated: list[str] = []
    for place, wanted in tidy.items():
        name = stem = wanted or f"Column {place + 1}"
        while name in names or (name != wanted and name in reserved):
            last_suffix[stem] = last_suffix.get(stem, 1) + 1
            name = f"{stem} ({last_suffix[stem]})"
        names[name] = None
        if name != wanted:
            (repeated if wanted else unnamed).append(quoted(name))
    notes = [f"Columns with no name are called {listed(unnamed)}."] if unnamed else []
    if repeated:
        notes.append(f"Columns that repeat an earlier name are called {listed(repeated)}.")
    return list(names), notes
