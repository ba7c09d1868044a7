"""Seeds that a site has withheld, or a spreadsheet or a wrong encoding has changed for good."""

import re
from functools import lru_cache

from mano.rules.text import quoted
from mano.verifier.question import Question

NOTHING = frozenset(
    spelling
    for word in ("", "-", "–", "—", "?", "n/a", "#n/a", "na", "NaN", "null", "None", "\\N")
    for spelling in (word, word.lower(), word.upper())
)
"""What stands in a cell for no value."""
# With an exponent, with a point, or rounded to the 15 digits that a spreadsheet keeps.
_NUMBER = re.compile(
    r"[0-9]+(?:[.,][0-9]+[eE][-+]?|[eE][-+])[0-9]+|[0-9]+[.,]0+|[1-9][0-9]{14}0+"
    r"|[0-9]{1,3}(?:,[0-9]{3})+"
)
_LOST = re.compile(r"[?\ufffd…]|\.\.\.|\*\*\*")
_SEED_DIGITS = 64


def seed_damage(question: Question, committed: bool | None, agreed: bool | None) -> str:
    """What has happened to a seed, if it looks damaged and no check says otherwise."""
    first, second = question.seed_names
    vouched = agreed if committed is None else committed
    if not vouched and (harm := _harm(question.server_seed, _SEED_DIGITS)):
        return f"the {first} {harm}"
    harm = "" if agreed else _harm(question.client_seed, 0)
    return harm and f"the {second} {harm}"


@lru_cache(maxsize=16)
def _harm(seed: str, least_digits: int) -> str:
    if seed in NOTHING:
        return "is empty"
    if _LOST.search(seed):
        return f"{quoted(seed)} looks as if it has lost characters: save it whole, as UTF-8"
    if _NUMBER.fullmatch(seed) or (seed.isdigit() and len(seed) < least_digits):
        cure = "export the history again, and keep that column as text"
        return f"{quoted(seed)} looks as if a spreadsheet has turned it into a number: {cure}"
    return ""
