"""A formula's text as a tree. The text is only ever parsed; nothing in it is run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from estimation.errors import InputError
from estimation.phrases import quoted

LONGEST, DEEPEST = 4000, 60

_TOKEN = re.compile(
    r"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.]))
    |(?P<word>[^\W\d][\w.]*)
    |\[(?P<column>(?:[^\]]|\]\])+)\]
    |["“](?P<text>(?:[^"”]|"")*)["”]
    |(?P<sign><=|>=|<>|!=|==|[-+*/^=<>(),;−×÷≤≥≠])""",
    re.X,
)
_SAME_AS = {"!=": "<>", "==": "=", ";": ",", "−": "-", "×": "*", "÷": "/", "≤": "<=", "≥": ">=", "≠": "<>"}
COMPARISONS = ("=", "<>", "<", "<=", ">", ">=")
_BINDING = dict.fromkeys(COMPARISONS, 1) | {"+": 2, "-": 2, "*": 3, "/": 3, "^": 5}
_BINDING_OF_A_SIGN = 4  # so that −x^2 is −(x^2), as in mathematics


class FormulaError(InputError):
    def __init__(self, message: str, place: int) -> None:
        super().__init__(f"{message} (at character {place + 1:,}).")
        self.place = place


@dataclass(frozen=True)
class Node:
    kind: Literal["number", "text", "column", "call"]  # an operator is a call of its sign
    text: str
    place: int
    parts: tuple["Node", ...] = ()
    depth: int = 1

    def columns(self) -> Iterator["Node"]:
        if self.kind == "column":
            yield self
        for part in self.parts:
            yield from part.columns()


class _Token(NamedTuple):
    kind: str
    text: str
    place: int


def spelled_name(name: str) -> str:
    """A column's name as a formula has it."""
    return name if re.fullmatch(r"[^\W\d]\w*", name) else f"[{name.replace(']', ']]')}]"


def with_names(text: str, rename: Callable[[str], str]) -> str:
    """The formula with other names for its columns. One that cannot be parsed stays as it is."""
    try:
        columns = sorted(parse(text).columns(), key=lambda node: -node.place)
    except FormulaError:
        return text
    for node in columns:
        if (name := rename(node.text)) != node.text and (token := _TOKEN.match(text, node.place)):
            text = text[: node.place] + spelled_name(name) + text[token.end() :]
    return text


def parse(text: str) -> Node:
    if len(text) > LONGEST:
        raise FormulaError(f"A formula may have at most {LONGEST:,} characters", LONGEST)
    parser = _Parser(list(_tokens(text)))
    parser.take("=")  # as a spreadsheet's formula starts
    tree = parser.expression(0, 1)
    if (extra := parser.next).kind != "end":
        hint = "Write decimals with a point, and put" if extra.text == "," else "Put"
        raise FormulaError(
            f"{quoted(extra.text)} is not expected. {hint} a name that has spaces in [brackets]", extra.place
        )
    return tree


def _tokens(text: str) -> Iterator[_Token]:
    place = 0
    while (place := len(text) - len(text[place:].lstrip())) < len(text):
        if not (found := _TOKEN.match(text, place)):
            is_open = text[place] in '["“'
            raise FormulaError(
                f"{quoted(text[place])} is {'never closed' if is_open else 'not understood here'}", place
            )
        kind = found.lastgroup or ""
        content = found[kind].replace(*{"column": ("]]", "]"), "text": ('""', '"')}.get(kind, ("", "")))
        yield _Token(kind, _SAME_AS.get(content, content) if kind == "sign" else content, place)
        place = found.end()
    yield _Token("end", "", place)


class _Parser:
    """By precedence climbing."""

    def __init__(self, tokens: list[_Token]) -> None:
        self._left = tokens[::-1]

    @property
    def next(self) -> _Token:
        return self._left[-1]

    def take(self, sign: str) -> bool:
        if is_there := self.next[:2] == ("sign", sign):
            self._left.pop()
        return is_there

    def expression(self, binding: int, depth: int) -> Node:
        """As much as binds more tightly than this."""
        _check_depth(depth, self.next.place)
        left, has_compared = self._operand(depth), False
        while self.next.kind == "sign" and _BINDING.get(self.next.text, 0) > binding:
            sign = self._left.pop()
            if has_compared:  # 18 < age < 65 would compare a yes or no with 65
                raise FormulaError("Join two comparisons with AND(…, …)", sign.place)
            has_compared = sign.text in COMPARISONS
            right = self.expression(_BINDING_OF_A_SIGN if sign.text == "^" else _BINDING[sign.text], depth + 1)
            left = _call(sign.text, sign.place, left, right)
        return left

    def _operand(self, depth: int) -> Node:
        token = self.next
        if self.take("-") or self.take("+"):
            return _call(
                token.text,
                token.place,
                Node("number", "0", token.place),
                self.expression(_BINDING_OF_A_SIGN, depth + 1),
            )
        if self.take("("):
            return self._closed(token, self.expression(0, depth + 1))
        if token.kind in ("sign", "end"):
            raise FormulaError("A number, a column or a function is missing", token.place)
        self._left.pop()
        if token.kind == "word" and self.take("("):
            parts = [self.expression(0, depth + 1)]
            while self.take(","):
                parts.append(self.expression(0, depth + 1))
            return self._closed(token, _call(token.text.upper(), token.place, *parts))
        kind: Literal["number", "text", "column"] = (
            "number" if token.kind == "number" else "text" if token.kind == "text" else "column"
        )
        return Node(kind, token.text, token.place)

    def _closed(self, opening: _Token, inside: Node) -> Node:
        if self.take(")"):
            return inside
        if self.next.kind == "end":
            raise FormulaError("This bracket is never closed", opening.place)
        raise FormulaError(f"{quoted(self.next.text)} is not expected before the closing bracket", self.next.place)


def _call(name: str, place: int, *parts: Node) -> Node:
    depth = 1 + max(part.depth for part in parts)
    _check_depth(depth, place)
    return Node("call", name, place, parts, depth)


def _check_depth(depth: int, place: int) -> None:
    if depth > DEEPEST:
        raise FormulaError(
            f"A formula may be at most {DEEPEST} operations deep. SUM takes any number of columns", place
        )
