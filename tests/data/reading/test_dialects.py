"""Tables written in random dialects read back the same, and random damage is refused in plain words."""

import random

import pytest

from estimation.errors import InputError

WORDS = ["north", "Süd", "None", "a, b", "c; d", 'the "best"', "two\nlines", "x|y", "5' 10\"", "東京"]


def random_table(chance: random.Random, rows: int) -> dict[str, list]:
    makers = {
        "count": lambda: chance.randrange(-50, 3_000_000),
        "flag": lambda: chance.randrange(2),
        "word": lambda: chance.choice(WORDS),
        "amount": lambda: chance.randrange(-900_000, 900_000) / 100,
        "code": lambda: f"0{chance.randrange(1000)}",
        "day": lambda: f"20{chance.randrange(10, 30)}-0{chance.randrange(1, 10)}-{chance.randrange(10, 29)}",
    }
    table = {
        name: [None if chance.random() < 0.05 else makers[name]() for _ in range(rows)]
        for name in chance.sample(list(makers), chance.randint(1, 6))
    }
    columns = [*table.items(), ("size", [chance.randrange(10_000) / 100 for _ in range(rows)])]
    return dict(chance.sample(columns, len(columns)))


def written(table: dict[str, list], chance: random.Random) -> tuple[bytes, str]:
    separator, mark = chance.choice(",;\t|"), chance.choice(".,")
    group = chance.choice(["", "", "\xa0", "," if mark == "." else "."])
    pad, quote_all = chance.choice(["", "", " "]), chance.random() < 0.3
    ending = chance.choice(["", "", separator])

    def cell(value) -> str:
        text = "" if value is None else value
        if not isinstance(text, str):
            text = f"{value:,}".translate({ord(","): group, ord("."): mark})
        if quote_all or any(special in text for special in (separator, '"', "\n")):
            text = '"' + text.replace('"', '""') + '"'
        return pad + text + pad

    lines = [separator.join(map(cell, row)) + ending for row in zip(*table.values(), strict=True)]
    lines.insert(chance.randrange(len(lines)), chance.choice(["", " ", separator * (len(table) - 1)]))
    above = chance.choice([[], [], [f"sep={separator}"], ["Survey of 2024", ""]])
    below = chance.choice([[], [""], ["", "Source: our own survey", ""]])
    text = "\n".join([*above, separator.join(map(cell, table)), *lines, *below])
    encoding = chance.choice(["utf-8", "utf-8-sig", "utf-16", "gb18030"])
    return text.replace("\n", chance.choice(["\n", "\r\n", "\r"])).encode(encoding), encoding


@pytest.mark.parametrize("seed", range(80))
def test_any_dialect_reads_back_the_same(read, contents, small_parts, seed):
    chance = random.Random(seed)
    table = random_table(chance, chance.choice([12, 60, 500]))
    content, encoding = written(table, chance)
    assert contents(read(content, encoding=None if "utf-8" in encoding else encoding)) == table


@pytest.mark.parametrize("seed", range(10))
def test_any_text_gives_a_table_or_a_message_of_our_own(read, small_parts, seed):
    chance = random.Random(seed)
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
        text = written(random_table(chance, chance.choice([1, 3, 20, 300])), chance)
        pieces = list(text[0].decode(text[1])) if chance.random() < 0.7 else []
        for _ in range(chance.choice([1, 3, 30])):
            place = chance.randint(0, len(pieces))
            pieces[place : place + chance.randrange(4)] = [chance.choice(scraps)]
        try:
            table = read("".join(pieces), header_row=chance.choice([None, None, 0, 1, 3]))
        except InputError as error:
            assert "damaged" not in str(error)  # which is how an unforeseen exception is worded
        else:
            assert {len(column) for column in table.columns} == {len(table)} != {0}
            assert len(set(table.names)) == len(table.names)
