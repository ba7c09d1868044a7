"""All that the verifier has to say of one round."""

from dataclasses import asdict, dataclass

from mano.channel.binary import Json
from mano.rules.scene import Cards, Fact, Scene, Tone
from mano.rules.tables.layout import Provenance, Result
from mano.rules.tables.replay import Replay
from mano.rules.text import times
from mano.verifier.checks import Check, Verdict, verdict_of
from mano.verifier.digest import Digest
from mano.verifier.hashchain import EarlierRound
from mano.verifier.notation import write_result
from mano.verifier.question import Question
from mano.verifier.sites.stake import STREAM, StakeGame
from mano.verifier.steps import Step, steps_of

_CURSOR_RNG = (
    'Each draw u is the first 8 bytes of HMAC-SHA256(key = server seed, message = "client '
    'seed-nonce-cursor"), over 2^64, and pick(n) is floor(u × n).'
)


@dataclass(frozen=True, slots=True)
class Finding:
    question: Question
    result: Result
    checks: tuple[Check, ...]
    """The commitment and the result, and then the chain if it was walked."""
    slips: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    replay: Replay | None = None
    earlier: tuple[EarlierRound, ...] = ()

    @property
    def verdict(self) -> Verdict:
        # A chain's terminating hash commits to every round in it.
        given = [one.holds for one in self.checks if one.name != "result" and one.holds is not None]
        return verdict_of(all(given) if given else None, self.checks[1].holds)

    @property
    def summary(self) -> str:
        """Why the verdict is what it is, in one sentence."""
        if self.verdict is Verdict.VERIFIED:
            return "The seed is the one committed to, and it gives the result that you saw."
        if self.verdict is Verdict.MISMATCH:
            return next(one.text for one in self.checks if one.holds is False)
        if self.question.seen and self.checks[1].holds is None:
            return self.checks[1].text
        if self.checks[1].holds:
            return "The result matches, but with no commitment the seed could be an afterthought."
        if any(one.holds for one in self.checks):
            return "The seed is the one committed to. Compare the result with the one that you saw."
        return "This is what the seeds give. There was nothing to check it against."

    @property
    def result_text(self) -> str:
        return write_result(self.question.layout, self.result)

    @property
    def scene(self) -> Scene:
        if self.replay is None:
            return self.question.layout.scene(self.question.draws())
        staked, pay = self.replay.staked, self.replay.pay
        tone = Tone.GOOD if pay > staked else Tone.BAD if pay < staked else Tone.PLAIN
        decisions = Fact("Decisions", ", ".join(self.replay.actions) or "none")
        paid = Fact("Pays", f"{times(pay)} the bet, with {times(staked)} staked", tone)
        return Scene((*self.replay.scene.pieces, decisions, paid))

    @property
    def steps(self) -> tuple[Step, ...]:
        return steps_of(self.question, self.question.actions if self.replay else "")

    @property
    def rules(self) -> tuple[str, ...]:
        """Which rules were used and whose they are; then the rules themselves."""
        layout = self.question.layout
        if isinstance(layout, Digest):
            return (f"digest, with {layout.joint} between client seed and nonce.", layout.cursors)
        settings = ", ".join(
            f"{name} {value}"
            for name, value in {**layout.settings, "scheme": layout.scheme}.items()
        )
        title = f"{layout.name} ({settings})"
        whose = f"{title}: {layout.provenance.words}."
        if layout.provenance is Provenance.OURS:
            whose = f"{title}: this mapping is mano's own, and need not match another site's."
        elif layout.provenance is Provenance.DESCRIPTION:
            whose += " Where that is silent, the details are mano's own."
        if layout.salted:
            return whose, layout.cursors
        return whose, STREAM if isinstance(layout, StakeGame) else _CURSOR_RNG, layout.cursors

    @property
    def options(self) -> dict[str, int | str]:
        layout = self.question.layout
        return {**layout.settings, **({"scheme": layout.scheme} if layout.name == "crash" else {})}

    def to_json(self, explained: bool = False) -> Json:
        question = self.question
        found: Json = {
            "verdict": self.verdict.value,
            "checks": {one.name: one.holds for one in self.checks},
            "result": self.result,
            "game": question.layout.name,
            "scheme": question.layout.scheme,
            "options": self.options,
            "server_seed": question.server_seed,
            "client_seed": question.client_seed,
            "nonce": None if question.layout.salted else question.nonce,
            "commitment": question.commitment or None,
            "draws": [_draw_json(step, explained) for step in self.steps],
            "slips": list(self.slips),
            "notes": list(self.notes),
        }
        if question.layout.salted:
            found |= {"hash": question.server_seed, "salt": question.client_seed}
        if self.replay:
            found["played"] = _played_json(self.replay)
        if self.earlier:
            found["earlier"] = [asdict(one) for one in self.earlier]
        return found


def _draw_json(step: Step, explained: bool) -> Json:
    names = ("cursor", "u", *(("message", "digest", "outcome", "command") if explained else ()))
    return {name: getattr(step, name) for name in names}


def _played_json(played: Replay) -> Json:
    rows = (piece for piece in played.scene.pieces if isinstance(piece, Cards))
    hands = {row.label.lower(): [card.text for card in row.cards] for row in rows}
    amounts = {"staked": played.staked, "pay": played.pay}
    return {"actions": list(played.actions), **amounts, "hands": hands}
