"""Slips in copying. One is named only if undoing it would match; the verdict stays as it was."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from hashlib import sha256
from typing import Any
from unicodedata import normalize

from mano.rules.errors import BadParams, ManoError
from mano.rules.tables.layout import Layout
from mano.rules.tables.salt import SALT_PREFIX
from mano.verifier.comparison import compare, with_fitting_formula
from mano.verifier.notation import numbers_in, read_numbers
from mano.verifier.question import Question
from mano.verifier.sites.crash import own_salt
from mano.verifier.subjects import subjects_of
from mano.verifier.typed import read_hundredths, visible

Undoing = tuple[str, Question]

_HEX = re.compile(r"(?:[0-9a-fA-F]{2})+")
_QUOTED = re.compile(r"""=?["'“‘`](.*?)["'”’`]?""", re.DOTALL)


def likely_slips(question: Question) -> tuple[str, ...]:
    other = matching_scheme(question)
    schemes = [f"With the scheme {_titled(other)}, the result matches."] if other else []
    return (*schemes, *_copying_slips(question))


def matching_scheme(question: Question) -> Layout[Any] | None:
    matching = [one for one in under_other_schemes(question) if _matches(one)]
    # Sites share formulas, so the one whose salt it is comes first.
    matching.sort(key=lambda one: one.client_seed != own_salt(one.layout))
    return matching[0].layout if matching else None


def under_other_schemes(question: Question) -> Iterator[Question]:
    """The same round by each other site's rules, with the salt as typed and with the site's."""
    layout, salt = question.layout, question.client_seed
    settings = {name: str(value) for name, value in layout.settings.items()}
    for subject in subjects_of(layout.name):
        for typed in (settings, {}) if subject.layout is not type(layout) else ():
            with suppress(BadParams):
                other = subject.bind(typed)
                salts = (salt, own_salt(other) or salt) if salt == own_salt(layout) else (salt,)
                for text in dict.fromkeys(salts):
                    yield question._replace(layout=other, client_seed=text, actions="")


def _titled(layout: Layout[Any]) -> str:
    return " and ".join([layout.scheme, *(f"{k} {v}" for k, v in layout.settings.items())])


def _copying_slips(question: Question) -> tuple[str, ...]:
    """A slip in the server seed is found by the commitment, and then any other by the result."""
    found = []
    if not _committed(question):
        seed = question.seed_names[0]
        if visible(question.server_seed).lower() == question.commitment:
            return (f"The commitment was pasted as the {seed}, which is only revealed afterwards.",)
        if _commits_to_bytes(question):
            return (f"The commitment is to the {seed} decoded from hex, as other schemes have it.",)
        undone = _first(_undoings(question), _committed)
        if undone is None:
            return ()
        found.append(f"{undone[0]}, the commitment fits.")
        question = undone[1]
    if question.seen and _holds(question) is False:
        undone = _first(_undoings(question), _matches)
        if miscount := _miscount(question):
            found.append(miscount)
        elif undone:
            found.append(f"{undone[0]}, the result matches.")
    return tuple(found)


def _first(undoings: Iterator[Undoing], test: Callable[[Question], bool]) -> Undoing | None:
    return next((undoing for undoing in undoings if test(undoing[1])), None)


def _committed(question: Question) -> bool:
    with suppress(ManoError):
        return question.commitment in ("", question.layout.commitment_to(question.server_seed))
    return False


def _matches(question: Question) -> bool:
    return _committed(question) and bool(question.seen and _holds(question))


def _holds(question: Question) -> bool | None:
    with suppress(ManoError):
        question = with_fitting_formula(question)
        return compare(question, question.result()).holds
    return False


def _commits_to_bytes(question: Question) -> bool:
    if not _HEX.fullmatch(question.server_seed):
        return False
    return sha256(bytes.fromhex(question.server_seed)).hexdigest() == question.commitment


def _undoings(question: Question) -> Iterator[Undoing]:
    """Those that the text itself suggests come first, since any can match by chance."""
    server, client, nonce = question.server_seed, question.client_seed, question.nonce
    first, second = question.seed_names
    for words, seed in _mendings(server, first):
        yield words, question._replace(server_seed=seed)
    for words, seed in _mendings(client, second):
        yield words, question._replace(client_seed=seed)
    if visible(server) != server and visible(client) != client:
        trimmed = question._replace(server_seed=visible(server), client_seed=visible(client))
        yield f"Without the white space around the {first} and the {second}", trimmed
    if question.commitment:
        swapped = question._replace(server_seed=question.commitment, commitment=visible(server))
        yield f"With the {first} and the commitment swapped", swapped
    if question.layout.salted and not client.startswith(SALT_PREFIX):
        tagged = question._replace(client_seed=SALT_PREFIX + client)
        yield f"With '{SALT_PREFIX}' before the salt, as in a mano match", tagged
    if not question.layout.salted:
        for other in (nonce + 1, nonce - 1) if nonce else (1,):
            yield f"The nonce may be off by one: with nonce {other}", question._replace(nonce=other)
    swapped = question._replace(server_seed=client, client_seed=server)
    yield f"With the {first} and the {second} swapped", swapped


def _mendings(seed: str, name: str) -> Iterator[tuple[str, str]]:
    if (trimmed := visible(seed)) != seed:
        yield f"Without the {stray_space(seed)} the {name}", trimmed
    if (joined := "".join(trimmed.split())) != trimmed:
        yield f"Without the white space inside the {name}", joined
    if (spaced := " ".join(trimmed.split())) != trimmed:
        yield f"With plain single spaces in the {name}", spaced
    if not trimmed.isascii():
        yield from _recodings(trimmed, name)
    if inner := _QUOTED.fullmatch(trimmed):
        yield f"Without the quotation marks around the {name}", inner[1]
    if trimmed.startswith("0x"):
        yield f"Without the 0x before the {name}", trimmed[2:]
    if _HEX.fullmatch(trimmed) and not trimmed.islower():
        yield f"With the {name} in lower case", trimmed.lower()
    if trimmed.isdigit() and len(trimmed) < 64:
        yield f"With the leading zeros that a spreadsheet takes off the {name}", trimmed.zfill(64)


def _recodings(seed: str, name: str) -> Iterator[tuple[str, str]]:
    for form in "NFC", "NFD":
        yield f"With the accents of the {name} in Unicode's form {form}", normalize(form, seed)
    with suppress(UnicodeError):
        recoded = seed.encode("cp1252").decode()
        yield f"With the {name} read as UTF-8, not as Windows-1252", recoded


def stray_space(seed: str) -> str:
    """What is around a seed that has something unseen in it, such as `line end after`."""
    if seed.endswith(("\n", "\r")):
        return "line end after"
    if seed != seed.strip():
        return "white space after" if seed != seed.rstrip() else "white space before"
    return "invisible character in"


def _miscount(question: Question) -> str:
    """A slip in what was seen, rather than in what it was drawn from."""
    with suppress(ManoError):
        result = question.result()
        if question.layout.is_multiplier and read_hundredths(question.seen) - 1 == result:
            return "What you saw is 0.01 more: it may be rounded up, and results are rounded down."
        if isinstance(result, list):
            seen = read_numbers(question.layout.name, question.seen)
            if len(seen) > 2 and [one - 1 for one in seen] == [*numbers_in(result)][: len(seen)]:
                return "What you saw is counted from 1, and this result is counted from 0."
    return ""
