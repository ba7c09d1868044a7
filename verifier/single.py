"""Verifying one round."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from mano.rules.errors import IllegalMove
from mano.rules.rng import seed_bytes
from mano.rules.tables.layout import Result
from mano.rules.tables.replay import Replay
from mano.rules.text import listed, quoted, times
from mano.verifier.checks import Check
from mano.verifier.comparison import compare, with_fitting_formula
from mano.verifier.finding import Finding
from mano.verifier.hashchain import (
    MOST_EARLIER,
    Progress,
    claimed_position,
    earlier_rounds,
    published_end,
    walk,
)
from mano.verifier.notation import write_result
from mano.verifier.question import Question, read_question, subject_of
from mano.verifier.sites.crash import SiteCrash, check_game_number
from mano.verifier.sites.stake import CALCULATOR, Limbo
from mano.verifier.slips import likely_slips, stray_space, under_other_schemes
from mano.verifier.typed import BadInput, read_sha256, read_whole, visible

_HMAC_BLOCK = 64


def verify_round(
    scheme: str, typed: Mapping[str, str], progress: Progress | None = None
) -> Finding:
    """Verify a round from texts, by the names of its inputs, or raise `ManoError`.

    The first argument is the game, and `typed["scheme"]` says whose rules it has. It is instant,
    unless asked to walk a crash chain: that takes some seconds, told to `progress`.
    """
    finding = examine(read_question(subject_of(scheme, typed), typed))
    return _with_chain(finding, typed, progress)


def examine(question: Question) -> Finding:
    question = with_fitting_formula(question)
    result, committed = question.result(), _commitment_check(question)
    notes = list(_cautions(question))
    try:
        played = question.replay()
    except IllegalMove as error:
        # Decisions that do not fit the draws are what a wrong seed looks like: say so first.
        checked = examine(question._replace(actions=""))
        if all(one.holds is not False for one in checked.checks):
            raise
        return replace(checked, notes=(*checked.notes, f"The decisions do not replay: {error}"))
    agreed = _result_check(question, result, played)
    failed = committed.holds is False or agreed.holds is False
    slips = likely_slips(question) if failed else ()
    if failed and not slips and committed.holds is None:
        seed = question.seed_names[0]
        notes.append(f"If this {seed} was shown before the bet, it is really the commitment.")
    if agreed.holds is False and not slips:
        notes += _tried(question)
    return Finding(question, result, (committed, agreed), slips, tuple(notes), played)


def _commitment_check(question: Question) -> Check:
    seed, actual = question.seed_names[0], question.layout.commitment_to(question.server_seed)
    if not question.commitment:
        text = f"No commitment was given. The SHA-256 of the {seed} is {actual}."
        return Check("commitment", None, text)
    if actual == question.commitment:
        return Check("commitment", True, f"The SHA-256 of the {seed} is the commitment.")
    text = f"The {seed} is not the one that was committed to, {_under(question)}."
    return Check("commitment", False, text)


def _under(question: Question) -> str:
    return f"under the scheme {question.layout.scheme}"


def _result_check(question: Question, result: Result, played: Replay | None) -> Check:
    text, seen = write_result(question.layout, result), quoted(question.seen)
    if played:
        text += f", paying {times(played.pay)}"
    if not question.seen:
        return Check("result", None, f"The result is {text}. None was given to compare.")
    holds, how = compare(question, result)
    if holds is None:
        return Check("result", None, f"The result is {text}. {seen} cannot be compared: {how}.")
    if not holds:
        return Check(
            "result", False, f"The result is {text} {_under(question)}, but you saw {seen}."
        )
    fit = f". You saw {seen}, which fits {how}" if how else ", as you saw"
    return Check("result", True, f"The result is {text}{fit}.")


def _tried(question: Question) -> Iterator[str]:
    layout = question.layout
    if others := dict.fromkeys(one.layout.scheme for one in under_other_schemes(question)):
        yield f"Nor does it match under the scheme {listed(others)}."
    if isinstance(layout, SiteCrash) and layout.first_readable:
        yield f"Games before {layout.first_readable:,} need more than a hash, and do not match."


def _cautions(question: Question) -> Iterator[str]:
    seeds = question.server_seed, question.client_seed
    for name, seed in zip(question.seed_names, seeds, strict=True):
        if visible(seed) != seed:
            yield f"The {stray_space(seed)} the {name} was used as a part of it."
    if isinstance(layout := question.layout, Limbo):
        other = Limbo() if layout is CALCULATOR else CALCULATOR
        if (result := other.result(question.draws())) != question.result():
            yield (
                f"The result is by the formula of Stake's {layout.source}. That of its "
                f"{other.source} gives {write_result(other, result)}, and either is taken."
            )
    if not question.client_seed:
        yield "The client seed is empty."
    if not question.layout.salted and len(seed_bytes(question.server_seed)) > _HMAC_BLOCK:
        yield (
            f"The server seed is longer than {_HMAC_BLOCK} bytes, so HMAC takes its SHA-256 as the "
            "key: anyone who saw its commitment could work out the draws."
        )


def _with_chain(finding: Finding, typed: Mapping[str, str], progress: Progress | None) -> Finding:
    end, game, earlier = (
        typed.get(name, "").strip() for name in ("terminating_hash", "game_number", "earlier")
    )
    layout, link, salt = finding.question[:3]
    count = read_whole("earlier", earlier or "0")
    if count > MOST_EARLIER:
        raise BadInput("earlier", f"at most {MOST_EARLIER:,} earlier rounds can be listed")
    end = end and read_sha256("terminating_hash", end)
    place = claimed_position(layout, end, read_whole("game_number", game) if game else None)
    number = None
    if place:
        walked, number = walk(layout, link, place, progress)
        if place.terminating_hash == published_end(layout):
            check_game_number(layout, number)
        finding = replace(finding, checks=(*finding.checks, walked))
    end = end or published_end(layout)
    return replace(finding, earlier=tuple(earlier_rounds(layout, link, salt, count, end, number)))
