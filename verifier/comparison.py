"""Whether what the player saw is the result. A player seldom sees all of it, or in its order."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from mano.rules.tables.ladder import Ladder
from mano.rules.tables.layout import Layout, Pieces
from mano.rules.tables.replay import every_replay
from mano.rules.tables.table import DecidedTable, InstantTable
from mano.rules.text import decimal, quoted
from mano.verifier.notation import CARD_TABLES, numbers_in, read_numbers
from mano.verifier.question import Question
from mano.verifier.screens import CARD, OUTCOME_WORDS, Words, matching_parts, parts_of, words_of
from mano.verifier.sites import stake
from mano.verifier.typed import BadInput, plain, read_hundredths, read_whole, within_limit

_ANY_ORDER = ("sic-bo", "keno", "mines")
_FLOORS = ("pagoda", "towers", "dragon-tower", "moles")
_FEWEST_TILES = 3
"""It takes so many to tell tiles that are counted from 0 from those that are counted from 1."""
_LOST = re.compile(r"\w\?|\?\w|\ufffd")
_DIGEST_START = re.compile(r"[0-9a-f]{8,64}")
_MULTIPLIER = re.compile(r"[xX×] ?[0-9][0-9., ]*|[0-9][0-9., ]*[xX×]|[0-9]+\.(?!0+$)[0-9]{1,2}")
_UNROUNDED = re.compile(r"([0-9]{1,10})[.,]([0-9]{2})[0-9]{2,}x?")
_OF_THE_BET = re.compile(
    r"(result:? )?((you|your opponent|seat [01]) )?"
    r"((won|lost) [0-9,]+(, all that the house held)?|broke even|held the chips .{1,30} won)"
    r"|(hits:? )?\b[0-9]{1,2} of [1-9]0?\b( \([0-9 ]+\))?"
)


class Comparison(NamedTuple):
    holds: bool | None
    """None if the two cannot be compared."""
    how: str = ""
    """How they fit, if not exactly, or why they cannot be compared."""


EXACT, DIFFERENT = Comparison(True), Comparison(False)
_BET_UNKNOWN = Comparison(None, "that depends on the bet, so give what was drawn")
_DECISIONS_UNKNOWN = Comparison(None, "that depends on the decisions, so give them too")


def compare(question: Question, result: Any) -> Comparison:
    """Raises `BadInput` if what was seen cannot be read."""
    layout = question.layout
    try:
        if layout.in_hundredths and _hundredths(question.seen, layout.scheme) == result:
            return EXACT
        drawn = _as_drawn(question, result)
    except BadInput:
        rest, cuts = _OF_THE_BET.subn("", plain(within_limit("expect", question.seen)))
        if cuts and not words_of(rest):
            return _BET_UNKNOWN
        if cuts:
            holds, how = compare(question._replace(seen=rest.strip(" ,;\n")), result)
            return Comparison(holds, f"{how or 'exactly'}, leaving the bet aside")
        if shown := _as_shown(question, readable=False):
            return shown
        raise
    return drawn if drawn.holds else _as_shown(question, readable=True) or drawn


def with_fitting_formula(question: Question) -> Question:
    """Stake has two formulas for limbo. A round goes by its calculator's if it fits only that."""
    if isinstance(question.layout, stake.Limbo) and question.seen:
        for one in question, question._replace(layout=stake.CALCULATOR):
            if compare(one, one.result()).holds:
                return one
    return question


def _as_drawn(question: Question, result: Any) -> Comparison:
    layout, seen = question.layout, question.seen
    if layout.in_hundredths:
        if seen.isdigit() and read_whole("expect", seen) == result:
            readings = f"{seen} or {decimal(result)}: write it with two decimals"
            raise BadInput("expect", f"the result {quoted(seen)} could be {readings}")
        return DIFFERENT
    if isinstance(result, int) and seen == str(result):
        return EXACT
    within_limit("expect", seen)
    if isinstance(result, str):
        return _digests(plain(seen).removeprefix("0x"), result)
    if _MULTIPLIER.fullmatch(seen):
        return _as_pay(question, read_hundredths(seen))
    if isinstance(result, int):
        return Comparison(read_whole("expect", seen) == result)
    return _sequences(layout, seen, result)


@lru_cache(maxsize=8_192)
def _hundredths(seen: str, scheme: str) -> int:
    try:
        return read_hundredths(within_limit("expect", seen))
    except BadInput:
        # Stake's records keep all the digits that its screen rounds down.
        if scheme == "stake" and (digits := _UNROUNDED.fullmatch(seen)):
            return int(digits[1] + digits[2])
        raise


def _digests(seen: str, digest: str) -> Comparison:
    if not _DIGEST_START.fullmatch(seen):
        raise BadInput("expect", f"the result must be 8 to 64 hex digits, not {quoted(seen)}")
    return EXACT if seen == digest else Comparison(digest.startswith(seen), "as far as it goes")


def _as_pay(question: Question, seen: int) -> Comparison:
    table = question.layout
    if played := question.replay():
        return Comparison(seen == played.pay, "as the pay")
    if isinstance(table, InstantTable) and not table.spot_bytes:
        return Comparison(seen == table.multiplier(0, table.draw(question.draws())), "as the pay")
    return _DECISIONS_UNKNOWN if isinstance(table, DecidedTable) else _BET_UNKNOWN


def _sequences(table: Layout[Any], text: str, result: Any) -> Comparison:
    seen, drawn = read_numbers(table.name, text), tuple(numbers_in(result))
    floors, any_order = table.name in _FLOORS, table.name in _ANY_ORDER
    if seen == drawn:
        return EXACT
    # How many numbers in a row may come in any order.
    size = len(drawn) if any_order else len(drawn) // len(result) if floors else 1
    can_stop = not any_order and getattr(table, "can_stop", isinstance(table, DecidedTable))
    readings = {"in another order" if any_order else "as far as it goes": seen}
    if floors or (isinstance(table, stake.Mines) and not any(map(str.isalpha, text))):
        readings = {"counted from 0": seen, "counted from 1": tuple(one - 1 for one in seen)}
    for how, numbers in readings.items():
        if _within(numbers, drawn, size):
            if len(seen) < len(drawn) and not can_stop:
                return Comparison(None, f"it is true, but only {len(seen)} of the {len(drawn)}")
            if len(readings) > 1 and len(seen) < _FEWEST_TILES:
                return Comparison(None, f"it fits {how}, but so few could fit by chance")
            return Comparison(True, how)
        if floors and len(seen) == len(drawn) and _within(numbers[::-1], drawn, size):
            return Comparison(True, f"{how}, from the top")
        if (can_stop or table.options) and _within(drawn, numbers, size):
            return Comparison(None, f"only the first {len(drawn)} are drawn here, and those agree")
    if isinstance(table, stake.Shoe) and sorted(seen) == sorted(drawn[: len(seen)]):
        return Comparison(None, "these are the first cards, but not in the order dealt")
    return DIFFERENT


def _within(part: tuple[int, ...], whole: tuple[int, ...], size: int) -> bool:
    if size == 1:
        return part == whole[: len(part)]
    groups = ((part[at : at + size], whole[at : at + size]) for at in range(0, len(part), size))
    return all(sorted(a) == sorted(b) or Counter(a) < Counter(b) for a, b in groups)


def _as_shown(question: Question, readable: bool) -> Comparison | None:
    """Compare with the round's pictures. None if they have nothing to say of the text."""
    layout, words = question.layout, words_of(question.seen)
    if _LOST.search(question.seen):
        return None
    if not words:
        idle = any(map(str.isalpha, question.seen))
        return Comparison(None, "it says nothing of what was drawn") if idle else None
    cards = set(filter(CARD.fullmatch, words))
    doubt, names, facts = None, set[str](), set[str]()
    for decisions, pieces in _screens(question):
        parts = parts_of(pieces)
        names.update(word for part in parts for word in words_of(part.name))
        facts.update(word for part in parts for fact in part.facts for word in fact)
        if which := matching_parts(words, parts):
            if isinstance(layout, stake.Snakes) and not matching_parts(words, parts[: len(which)]):
                return Comparison(None, "these were thrown, but are not the first throws")
            # Some way of playing gives almost any total or kind of hand, but not any cards.
            if cards or not decisions:
                after = f" after {decisions}" * bool(decisions)
                return Comparison(True, f"as shown{after} ({', '.join(which)})")
            doubt = _DECISIONS_UNKNOWN
        elif not doubt and cards and matching_parts(words, parts, in_order=False):
            doubt = Comparison(None, "the hands are right but in another order, so name each")
        if layout.name != "blackjack" and not cards <= facts:
            # The first picture has every card that can come.
            break
    # Small numbers may be ranks with no suits, and Stake numbers its cards in another way.
    ranks = 2 <= max((int(word) for word in words if word.isdecimal()), default=0) <= 10
    if layout.name in CARD_TABLES and not cards and (ranks or layout.scheme == "stake"):
        return Comparison(None, "give the cards, written as Kd or K♦")
    return doubt or (None if readable else _unmatched(layout, words, names, facts))


def _screens(question: Question) -> Iterator[tuple[str, Pieces]]:
    """Each picture that the round can have had, with any decisions that it supposes."""
    layout, draws = question.layout, question.draws()
    yield "", layout.scene(draws).pieces
    if played := question.replay():
        yield "", played.scene.pieces
    elif isinstance(layout, DecidedTable) and not isinstance(layout, Ladder):
        yield from (
            (", ".join(one.actions), one.scene.pieces) for one in every_replay(layout, draws)
        )
    elif isinstance(layout, stake.VideoPoker):
        yield from layout.endings(draws)


def _unmatched(
    table: Layout[Any], words: Words, names: set[str], facts: set[str]
) -> Comparison | None:
    """Words that fit no picture contradict the round only if its table could have shown them."""
    terms = {word for word in words if not word[0].isdigit() and not CARD.fullmatch(word)}
    if not terms:
        prizes = len(words) > 1 and all(word.endswith("x") for word in words)
        return DIFFERENT if prizes else None
    if terms == set(words) <= facts:
        return Comparison(None, "the table said more than that, so give all of it")
    known = names | facts | set(OUTCOME_WORDS.get(table.name, "").split())
    return DIFFERENT if terms <= known else None
