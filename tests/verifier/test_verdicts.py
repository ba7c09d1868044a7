"""No verdict is wrong, for any game under any scheme.

An honest history is no mismatch however it is saved, and a row that is altered is not verified.
"""

import csv
import io
import json
import re
from random import Random

import pytest

from mano.rules import ManoError
from mano.rules.rng import Draws
from mano.verifier import Unreadable
from mano.verifier.history.rows import History
from mano.verifier.notation import write_result
from mano.verifier.sites.crash import own_salt
from mano.verifier.subjects import GAME_NAMES, subjects_of

each_subject = pytest.mark.parametrize(
    "subject",
    [one for game in GAME_NAMES for one in subjects_of(game)],
    ids=lambda one: f"{one.name}-{one.layout.scheme}",
)
CARDS_AS_LETTERS = str.maketrans("♣♦♥♠", "cdhs")


def honest(subject, random):
    options = {one.name: str(random.choice(one.values)) for one in subject.layout.options}
    try:
        layout = subject.bind(options)
    except ManoError:
        return honest(subject, random)
    rows = []
    for nonce in range(3):
        seed, other = random.randbytes(32).hex(), f"c{random.randbytes(5).hex()}"
        row = {"game": layout.name, "scheme": layout.scheme, **options}
        if layout.salted:
            row |= {"hash": seed, "salt": own_salt(layout) or other}
        else:
            row |= {"server_seed": seed, "client_seed": other, "nonce": str(nonce)}
        row["commitment"] = layout.commitment_to(seed)
        rows.append(row | {"result": write_result(layout, drawn(subject, row))})
    return rows


def drawn(subject, row):
    layout = subject.bind(row)
    names = ("hash", "salt") if layout.salted else ("server_seed", "client_seed")
    return layout.result(Draws(*map(row.get, names), int(row.get("nonce", 0))))


def sheet(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([rows[0], *(row.values() for row in rows)])
    return text.getvalue()


def verdicts(saved):
    rows = History(io.BytesIO(saved if isinstance(saved, bytes) else saved.encode()))
    return ["unreadable" if isinstance(one, Unreadable) else one.verdict for one in rows]


def each_result(rows, change):
    return [row | {"result": change(row["result"])} for row in rows]


def nested(row):
    """As the sites' servers give a bet."""
    rest = dict(row)
    if "hash" in rest:
        return {"id": "4f0c", "detail": json.dumps(rest | {"hash": {"id": 7, "hash": row["hash"]}})}
    server = {"seed": rest.pop("server_seed"), "seedHash": rest.pop("commitment"), "nonce": 900}
    client, state = {"seed": rest.pop("client_seed")}, {"result": rest.pop("result")}
    return {"bet": rest | {"serverSeed": server, "clientSeed": client, "state": state}}


def as_number(text):
    return float(text.rstrip("x")) if re.fullmatch(r"[0-9]+\.[0-9]+x?|[0-9]{1,7}", text) else text


WHOLE = {
    "csv": sheet,
    "semicolons": lambda rows: sheet(
        each_result(rows, lambda text: text.replace(".", ",")), delimiter=";"
    ),
    "utf-16": lambda rows: sheet(rows, delimiter="\t").encode("utf-16"),
    "letters in a code page": lambda rows: sheet(rows).translate(CARDS_AS_LETTERS).encode("cp1252"),
    "capitals": lambda rows: sheet(each_result(rows, str.upper)),
    "json": json.dumps,
    "numbers": lambda rows: json.dumps(each_result(rows, as_number), indent=2),
    "lines": lambda rows: "\n".join(map(json.dumps, rows)),
    "nested": lambda rows: json.dumps({"data": {"bets": list(map(nested, rows))}}),
}
LOSSY = {
    "a code page": lambda rows: sheet(rows).encode("cp1252", "replace"),
    "suits dropped": lambda rows: sheet(rows).encode("ascii", "ignore"),
    "the wrong code page": lambda rows: sheet(rows).encode().decode("latin-1"),
    "points dropped": lambda rows: sheet(
        each_result(rows, lambda text: re.sub(r"\.(..)x?", r"\1", text))
    ),
    "seeds shortened": lambda rows: re.sub(r"(\w{12})\w{52}(?=,\w+,\w)", r"\1…", sheet(rows)),
    "seeds withheld": lambda rows: re.sub(r"\w{64}(?=,\w+,\w)", "N/A", sheet(rows)),
    "results shortened": lambda rows: sheet(each_result(rows, lambda text: text.rsplit(" ", 1)[0])),
}


@each_subject
def test_an_honest_history_verifies_however_it_is_saved(subject):
    for seed in range(4):
        rows = honest(subject, Random(seed))
        for name, save in WHOLE.items():
            assert verdicts(save(rows)) == ["verified"] * 3, (name, save(rows))


@each_subject
def test_what_a_save_has_lost_is_no_mismatch(subject):
    for seed in range(8):
        rows = honest(subject, Random(seed))
        for name, save in LOSSY.items():
            assert "mismatch" not in verdicts(save(rows)), (name, save(rows))


def another_character(text, random):
    at = random.choice([at for at, one in enumerate(text) if one.isalnum() and one != "x"])
    kinds = "0123456789", "abcdef", "HT", "LR", "JQKA", "z"
    kind = next((kind for kind in kinds if text[at] in kind), "y")
    return text[:at] + random.choice(kind.replace(text[at], "") or "y") + text[at + 1 :]


def alterations(name, text, random):
    yield from (another_character(text, random) for _ in range(4))
    yield from ("", f"{text}1" if name != "result" else f"9{text}")
    if name == "result":
        yield from (text.replace(".", ""), text.replace(".", "").rstrip("x"), f"{text} 7")
        yield re.sub(r"\b([a-d])(?=[1-5]\b)", lambda cell: chr(ord(cell[1]) + 1), text)


@each_subject
def test_a_row_with_any_field_altered_is_not_verified_and_spoils_no_other(subject):
    random = Random(subject.name)
    for _ in range(3):
        first, row, last = honest(subject, random)
        for name, text in row.items():
            for other in alterations(name, text, random):
                altered = row | {name: other}
                if other != text and not still_true(subject, row, altered, name):
                    found = verdicts(random.choice([sheet, json.dumps])([first, altered, last]))
                    assert found[1] != "verified" == found[0] == found[2], (name, text, other)


def still_true(subject, row, altered, name):
    """Another nonce or option can give the same result, and a blank may stand for what it held."""
    if name == "scheme":
        return not altered[name] and (subject == subjects_of(subject.name)[0] or "salt" in row)
    if name == "salt" and not altered[name]:
        return bool(own_salt(subject.bind(row)))
    if name == "game":
        return not altered[name] and subject.name == "crash"
    if name in ("hash", "server_seed", "commitment", "result"):
        return False
    try:
        return drawn(subject, altered) == drawn(subject, row)
    except (ManoError, ValueError):
        return False
