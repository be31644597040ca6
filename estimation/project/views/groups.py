"""The proportion in each group."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from estimation.phrases import capitalised
from estimation.project import stages
from estimation.project.analysis import Analysis
from estimation.project.stage import Stage
from estimation.project.views.view import Json, Known, View
from estimation.report import groups
from estimation.report.document import Shown
from estimation.report.event import chance_phrase, in_prose
from estimation.report.figures import GroupsFigure
from estimation.report.headline import two_groups_headline
from estimation.report.numbers import level
from estimation.report.sentences import sample_line


class Groups(View):
    title, help = "Groups", "The proportion in each level of a column, and the levels against each other"
    place, section, key, needs_predictors = "effects", "groups", "groups", False
    feature = "probabilities"
    in_paper = True

    def is_printed(self, analysis: Analysis) -> bool:
        return super().is_printed(analysis) or analysis.groups is not None

    def is_reported(self, analysis: Analysis) -> bool:
        return super().is_reported(analysis) and self.is_printed(analysis)

    def needs(self, known: Known) -> Sequence[Stage[Any]]:
        return [stages.GROUPS]

    def heading(self, known: Known) -> str:
        sample = known.so_far(stages.SAMPLE)
        return sample_line(sample) if sample else ""

    def blocks(self, known: Known) -> Iterator[Shown]:
        found = known.get(stages.GROUPS)
        yield " ".join(filter(None, [two_groups_headline(found), groups.groups_sentence(found)]))
        yield groups.groups_table(found)
        if found.pairs:
            yield groups.pairs_table(found)
        chance, by = capitalised(chance_phrase(found.sample)), in_prose(found.sample, found.name)
        yield GroupsFigure(
            f"Observed proportions by {by}", f"Unadjusted, with {level(found.confidence)} intervals.", found, chance
        )

    def add_json(self, known: Known, output: Json) -> None:
        found = known.get(stages.GROUPS)
        entries = output["groups"] = {}
        for share, pair in zip(found.shares, (None, *found.against_reference), strict=True):
            entry: Json = {"events": share.events, "observations": share.observations, "estimate": share.estimate}
            entry["interval" if found.inference else "wilson"] = share.interval
            entries[share.level] = entry | (
                {"difference": pair.difference, "risk_ratio": pair.risk_ratio} if pair else {}
            )
        test = asdict(found.test) if found.test else dict.fromkeys(("chi2", "df", "p"))
        output["groups_test"] = test | ({} if found.fisher_p is None else {"fisher_p": found.fisher_p})
        if found.pairs:
            output["groups_pairs"] = found.pairs
        if found.splits:
            output["groups_split"] = dict(found.splits)
