"""Which rows between the header and the end are left out, and what the user is told about them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from estimation.data.reading.layout.source import Row, described
from estimation.data.reading.layout.totals import Claim
from estimation.data.reading.options import spell_lines

_OPTION = "“Rows to keep” in the import options (keep_rows)"


@dataclass(frozen=True)
class Skipped:
    """The rows that do not look like data. Those on the `wanted` lines are read all the same."""

    second_header: Sequence[Row]
    footer: Sequence[Row]  # totals and notes
    sums: Sequence[Row]  # the last row, if its numbers are totals though no label says so
    unproven: Sequence[tuple[Claim, str]]  # labelled like totals, but data for the reason given
    wanted: Collection[int]

    @property
    def restored(self) -> list[Row]:
        return [row for row in (*self.second_header, *self.sums, *self.footer) if row.line in self.wanted]

    @property
    def lines(self) -> set[int]:
        return {row.line for row in (*self.second_header, *self.sums, *self.footer)}.difference(self.wanted)

    def notes(self, line_word: str, is_whole: bool) -> Iterator[str]:
        for opening, rows in (
            ("Skipped as units or a second header", self.second_header),
            ("Skipped as totals, since each of its numbers is the sum of those above it", self.sums),
            ("Skipped below the data, as totals or notes", self.footer),
        ):
            if left_out := [row for row in rows if row.line not in self.wanted]:
                yield f"{opening}: {described(left_out, line_word)}."
        if lines := self.lines:
            which = "it" if len(lines) == 1 else "them"
            yield f"To read {which} as data, enter {spell_lines(lines)} under {_OPTION}."
        if self.restored:
            yield f"Read as data, as the import options ask: {described(self.restored, line_word)}."
        for claim, reason in self.unproven:
            if claim.row.line not in self.wanted:
                yield (
                    f"Read {described([claim.row], line_word)} as data, since {reason}. "
                    "If it is not data, filter it out."
                )
        known = [*self.restored, *(claim.row for claim, _ in self.unproven)]
        if is_whole and (idle := set(self.wanted) - {row.line for row in known}):
            yield f"{_OPTION} names {spell_lines(idle)}, where no row of units, totals or notes was skipped."
