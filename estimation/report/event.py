"""The event in the words of the outcome's label, ready to follow “the odds of”."""

import re
from collections.abc import Sequence

from estimation.data.levels import NO_AND_YES
from estimation.model.sample.outline import Outline
from estimation.phrases import WORDING, quoted

_NO, _YES = map(set, zip(*NO_AND_YES, strict=True))
_MOST_PLAIN_WORDS = 5
_NAMES_NO_SIDE = re.compile(
    r"\b(or|vs|status|outcome|result|type|group|arm|sex|gender)\b", re.I
)  # as in “Alive or dead”
_OPENS_A_CLAUSE = re.compile(r"(are|can|did|do|does|had|has|have|how|i|if|is|was|were|what|whether|will|would)\b", re.I)


def event_phrase(sample: Outline) -> str:
    """As the file spells it."""
    if sample.event is None:
        return f"{sample.outcome} out of {sample.trials}"
    return f"{sample.outcome} = {sample.event}"


def event_words(sample: Outline) -> str:
    if own := WORDING.get().event:
        return own
    title = sample.title(sample.outcome)
    name = _in_a_sentence(title, is_label=title != sample.outcome)
    if sample.event is None:
        return name
    answer = None if _NAMES_NO_SIDE.search(title) and not title.endswith("?") else _answer(sample)
    if answer is None:
        speaks_alone = len(title) == 1 or title[:4].casefold() == sample.event[:4].casefold()
        return quoted(sample.event) if speaks_alone else f"{quoted(sample.event)} for {name}"
    if title.endswith("?"):
        return f"a {'yes' if answer else 'no'} to {name}"
    return name if answer else f"“no” for {name}"


def chance_phrase(sample: Outline) -> str:
    return f"chance of {event_words(sample)}"


def _answer(sample: Outline) -> bool | None:
    """Whether the event is a yes, if the outcome is a plain yes or no. Beside a 2, a 1 could mean either."""
    spellings = {each.casefold() for each in sample.event_choices}
    if sample.event is None or not (len(spellings & _YES) == len(spellings & _NO) == 1):
        return None
    return sample.event.casefold() in _YES


def _in_a_sentence(title: str, is_label: bool) -> str:
    """A short label such as “Low birth weight” runs on. A column's name, a question or a verb stands in quotes."""
    words = title.split()
    is_noun = 0 < len(words) <= _MOST_PLAIN_WORDS and not _OPENS_A_CLAUSE.match(title) and not words[0].endswith("ed")
    if not (is_label and is_noun and re.fullmatch(r"[\w\s’'-]+( \([^()]+\))?", title)):
        return quoted(title)
    # A capital further on, or a possessive, suggests a proper name or an abbreviation.
    return title if title[1:] != title[1:].lower() or words[0][-2:] in ("’s", "'s") else title.lower()


def in_prose(sample: Outline, name: str) -> str:
    """A column's label or name, as it can stand in the middle of a sentence."""
    title = sample.title(name)
    return title if title == name and title.isidentifier() else _in_a_sentence(title, is_label=title != name)


def level_words(title: str, levels: Sequence[str]) -> list[str]:
    """0 and 1 as No and Yes, unless the column's title names no side."""
    is_flag = set(levels) == {"0", "1"} and (title.endswith("?") or not _NAMES_NO_SIDE.search(title))
    return [("No", "Yes")[int(each)] if is_flag else each for each in levels]
