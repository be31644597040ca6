"""Names, lists and counts as they stand in a sentence."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_SINGULARS = {"people": "person", "women": "woman", "men": "man", "children": "child", "mice": "mouse"}
_SINGULARS |= {"calves": "calf", "wives": "wife", "species": "species", "series": "series", "teeth": "tooth"}


@dataclass(frozen=True)
class Wording:
    """The user's own words. They change no result, so they travel beside the results and not in them."""

    cases: str = ""  # in the plural
    event: str = ""
    rows_are_cases: bool = True
    is_for_a_report: bool = False
    groups: str = ""  # in the plural, for the people or sites that rows belong to

    @property
    def case(self) -> str:
        first, *rest = re.split(r"(?= (?:with|without|in|of|from|at|on|who|that|aged|under|over) )", self.cases)
        *before, last = first.split(" ")
        plain = re.sub(r"(?<!mov)(?<!cook)ies$", "y", re.sub(r"(ss|sh|[nrt]ch|x|[rtp]us)es$", r"\1", last))
        singular = _SINGULARS.get(last) or (plain if plain != last else last.removesuffix("s"))
        return " ".join([*before, singular]) + "".join(rest)


WORDING: ContextVar[Wording] = ContextVar("wording", default=Wording())  # noqa: B039  (it is frozen)


@contextmanager
def worded(wording: Wording) -> Iterator[None]:
    token = WORDING.set(wording)
    try:
        yield
    finally:
        WORDING.reset(token)


def noun(usual: str) -> str:
    """The user's word in place of “row”, “observation” or “case”, in the same number and letter case."""
    wording, kind = WORDING.get(), usual.lower().removesuffix("s")
    if not wording.cases or kind not in ("observation", "case", *["row"] * wording.rows_are_cases):
        return usual
    own = wording.cases if usual.endswith("s") else wording.case
    return capitalised(own) if usual[0].isupper() else own


def quoted(name: object) -> str:
    return f"“{name}”"


def listed(items: Sequence[str], most: int = 6) -> str:
    """The items as a phrase: “a, b and c”, or “a, b and 7 more” past `most`."""
    if len(items) > most:
        return f"{', '.join(items[:most])} and {len(items) - most:,} more"
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: float, singular: str, plural: str | None = None) -> str:
    return f"{count:,.0f} {noun(singular if count == 1 else plural or singular + 's')}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]
