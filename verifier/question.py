"""One round as somebody describes it."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from mano.rules.rng import Draws
from mano.rules.tables.layout import Layout, Result
from mano.rules.tables.replay import Replay, replay
from mano.rules.text import listed, quoted
from mano.verifier.sites.crash import own_salt, site_of, tidy_hash
from mano.verifier.subjects import Subject, subject_named, subjects_of
from mano.verifier.typed import BadInput, read_sha256, read_whole, within_limit


class Question(NamedTuple):
    """A tuple, since a history makes one for every row. A hash and a salt stand as the seeds."""

    layout: Layout[Any]
    server_seed: str
    client_seed: str
    nonce: int = 0
    commitment: str = ""
    seen: str = ""
    """The result as the player wrote it down."""
    actions: str = ""
    game_number: int | None = None
    """Its place in a hash chain, as a history gives it."""

    @property
    def seed_names(self) -> tuple[str, str]:
        return ("hash", "salt") if self.layout.salted else ("server seed", "client seed")

    def draws(self) -> Draws:
        return Draws(self.server_seed, self.client_seed, self.nonce)

    def result(self) -> Result:
        return self.layout.result(Draws(self.server_seed, self.client_seed, self.nonce))

    def replay(self) -> Replay | None:
        return replay(self.layout, self.draws(), self.actions) if self.actions else None


def subject_of(game: str, typed: Mapping[str, str]) -> Subject:
    scheme = subject_named(game, typed.get("scheme", "")).layout.scheme
    return subject_named(game, site_of(typed.get("salt", ""), scheme))


def read_question(subject: Subject, typed: Mapping[str, str]) -> Question:
    """Read texts by their inputs' names. Only a client seed can be given as empty."""
    if absent := missing(subject, typed):
        raise BadInput(absent[0], f"the {absent[0].replace('_', ' ')} is missing", "missing")
    layout = subject.bind(typed)
    if layout.salted:
        seeds = tidy_hash(layout, typed["hash"]), typed.get("salt") or own_salt(layout), 0
    else:
        seeds = typed["server_seed"], typed["client_seed"], read_whole("nonce", typed["nonce"])
    commitment, seen, actions = (
        typed.get(name, "").strip() for name in ("commitment", "expect", "actions")
    )
    commitment = commitment and read_sha256("commitment", commitment)
    return Question(layout, *seeds, commitment, seen, actions)


def missing(subject: Subject, typed: Mapping[str, str]) -> list[str]:
    """The names of the inputs that are still needed. One that the subject lacks is refused."""
    for name, text in typed.items():
        within_limit(name, text)
        if not subject.takes(name):
            takers = [one.layout.scheme for one in subjects_of(subject.name) if one.takes(name)]
            cure = f" under this scheme: choose {listed(takers)}" if takers else ""
            raise BadInput(name, f"{subject.name} takes no {quoted(name)}{cure}")
    needed = [one.name for one in subject.inputs if one.required]
    if subject.name == "crash" and not own_salt(subject.bind(typed)):
        needed.append("salt")
    given = {name for name, text in typed.items() if text or name == "client_seed"}
    return [name for name in needed if name not in given]
