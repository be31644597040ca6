"""Tables written in random dialects read back the same, and random damage is refused in plain words."""

import random

import pytest

from estimation.errors import InputError

WORDS = ["north", "Süd", "None", "a, b", "c; d", 'the "best"', "two\nlines", "x|y", "5' 10\"", "東京"]


def random_table(rng: random.Random, rows: int) -> dict[str, list]:
    makers = {
        "count": lambda: rng.randrange(-50, 3_000_000),
        "flag": lambda: rng.randrange(2),
        "word": lambda: rng.choice(WORDS),
        "amount": lambda: rng.randrange(-900_000, 900_000) / 100,
        "code": lambda: f"0{rng.randrange(1000)}",
        "day": lambda: f"20{rng.randrange(10, 30)}-0{rng.randrange(1, 10)}-{rng.randrange(10, 29)}",
    }
    table = {
        name: [None if rng.random() < 0.05 else makers[name]() for _ in range(rows)]
        for name in rng.sample(list(makers), rng.randint(1, 6))
    }
    columns = [*table.items(), ("size", [rng.randrange(10_000) / 100 for _ in range(rows)])]
    return dict(rng.sample(columns, len(columns)))


def written(table: dict[str, list], rng: random.Random) -> tuple[bytes, str]:
    separator, mark = rng.choice(",;\t|"), rng.choice(".,")
    group = rng.choice(["", "", "\xa0", "," if mark == "." else "."])
    pad, quote_all = rng.choice(["", "", " "]), rng.random() < 0.3
    ending = rng.choice(["", "", separator])

    def cell(value) -> str:
        text = "" if value is None else value
        if not isinstance(text, str):
            text = f"{value:,}".translate({ord(","): group, ord("."): mark})
        if quote_all or any(special in text for special in (separator, '"', "\n")):
            text = '"' + text.replace('"', '""') + '"'
        return pad + text + pad

    lines = [separator.join(map(cell, row)) + ending for row in zip(*table.values(), strict=True)]
    lines.insert(rng.randrange(len(lines)), rng.choice(["", " ", separator * (len(table) - 1)]))
    above = rng.choice([[], [], [f"sep={separator}"], ["Survey of 2024", ""]])
    below = rng.choice([[], [""], ["", "Source: our own survey", ""]])
    text = "\n".join([*above, separator.join(map(cell, table)), *lines, *below])
    encoding = rng.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"])
    return text.replace("\n", rng.choice(["\n", "\r\n", "\r"])).encode(encoding), encoding


@pytest.mark.parametrize("seed", range(80))
def test_any_dialect_reads_back_the_same(read, contents, small_parts, seed):
    rng = random.Random(seed)
    table = random_table(rng, rng.choice([12, 60, 500]))
    content, encoding = written(table, rng)
    assert contents(read(content, encoding=None if "utf-8" in encoding else encoding)) == table


@pytest.mark.parametrize("seed", range(10))
def test_any_text_gives_a_table_or_a_message_of_our_own(read, small_parts, seed):
    rng = random.Random(seed)
    scraps = [
        *',;\t|"\n\r\0 .-%$(',
        "NA",
        "1e999",
        "Total",
        "sep=",
        "007",
        "é",
        "2024-13-45",
        "1,234",
        "\n\n",
    ]
    for _ in range(30):
        text = written(random_table(rng, rng.choice([1, 3, 20, 300])), rng)
        pieces = list(text[0].decode(text[1])) if rng.random() < 0.7 else []
        for _ in range(rng.choice([1, 3, 30])):
            place = rng.randint(0, len(pieces))
            pieces[place : place + rng.randrange(4)] = [rng.choice(scraps)]
        try:
            table = read("".join(pieces), header_row=rng.choice([None, None, 0, 1, 3]))
        except InputError as error:
            assert "damaged" not in str(error)  # which is how an unforeseen exception is worded
        else:
            assert {len(column) for column in table.columns} == {len(table)} != {0}
            assert len(set(table.names)) == len(table.names)
