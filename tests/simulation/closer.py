"""The cheat's dealings in agreements. It keeps each one that it gets, and gives good and bad."""

from mano.channel import frames
from mano.channel.agreements import Agreement
from mano.channel.bodies import CloseApp
from mano.channel.pays import payouts
from mano.channel.versions import PROOFS
from mano.wallet.safety.drafts import Draft, concession
from tests.simulation.chain import STAKE
from tests.simulation.keys import CHEAT


class Closer:
    def __init__(self, clock, node, seat, relay):
        self._clock, self._node, self._seat, self._relay = clock, node, seat, relay
        self._hoards = clock.chance(0.4)
        """It saves an agreement for the last block of a window, and plays on if it can."""
        self._agrees = clock.chance(0.6)
        self._kept = {}
        self._given = None
        self.away = False

    def keep(self, agreement):
        if agreement.pays not in self._kept:
            self._kept[agreement.pays] = agreement.signature, self._node.app.claim
            self._clock.note("agreement given", agreement.pays)
            self.look()

    def look(self):
        """Each new claim may be the one that an old agreement fits."""
        clock, claim = self._clock, self._node.app.claim
        if self._kept and not self._hoards:
            clock.after(0, self._close)
        elif self._kept and claim:
            clock.after(max(claim.challenge_deadline_height - 1 - clock.height, 0), self._close)

    def _close(self):
        node = self._node
        for pays in () if self.away else sorted(self._kept, key=lambda pays: -pays[self._seat]):
            signature, claim = self._kept[pays]
            if node.submit(CHEAT, Draft(CloseApp(node.app.id, pays, signature), 0), "cheat"):
                if claim is not node.app.claim:
                    self._clock.note("close with an old agreement")
                return

    def agree_to(self, transcript):
        if self._agrees and transcript.position.finished and self._given is not transcript:
            self._given = transcript
            self._give(self._node.app.price(transcript.position))

    def resign(self, surely):
        """Sign the pot away, if it will and can, and say whether that is to arrive."""
        node = self._node
        if surely and node.ledger.protocol >= PROOFS and self._clock.chance(0.5):
            return node.submit(CHEAT, concession(node.app, self._seat, node.now), "cheat")
        if not (self._agrees and node.ledger.protocol >= 2):
            self._clock.note("bare resignation")
            return False
        self._clock.note("resignation by agreement")
        return self._give(payouts(STAKE, 1 - self._seat), surely)

    def offer_less(self):
        """An agreement to a draw, to its own win, or to whatever the standing claim pays."""
        claim = self._node.app.claim
        offers = payouts(STAKE, None), payouts(STAKE, self._seat), *([claim.pays] if claim else [])
        self._clock.note("agreement to a false result")
        return self._give(self._clock.random.choice(offers))

    def forge(self):
        self._clock.note("forged agreement")
        return self._relay.carry(frames.Agree(payouts(STAKE, 1 - self._seat), bytes(64)))

    def _give(self, pays, surely=False):
        node = self._node
        given = Agreement.signed(CHEAT, node.genesis.hash, node.app.id, self._seat, pays)
        return self._relay.carry(frames.Agree(pays, given.signature), surely)
