"""The simulation's parts with no chance in them, for a test that directs each step."""

import asyncio
from dataclasses import replace

from mano.channel import frames
from mano.channel.apps import OPENING_DELAY
from mano.channel.bodies import CreateApp, JoinApp, SendZBC
from mano.channel.conditions import Conditions
from mano.channel.replay import Transcript
from mano.rules.boards.tic_tac_toe import TicTacToe
from mano.rules.game import Secrets
from mano.rules.wrapper import toss
from mano.wallet.play import actions
from mano.wallet.play.autonomy import Autonomy
from mano.wallet.safety import drafts
from tests.simulation.chain import STAKE, genesis_of
from tests.simulation.clock import Clock
from tests.simulation.keys import CHEAT, HONEST
from tests.simulation.node import Node, transaction
from tests.simulation.relay import Relay
from tests.simulation.tower import Tower
from tests.simulation.wallet import Wallet

_SECRETS = Secrets(bytes(32), bytes(32))


class SlowTower(Tower):
    seconds = 0

    async def hand_over(self, settlement, addition=None):
        await asyncio.sleep(self.seconds)
        return await super().hand_over(settlement, addition)

    async def confirm(self, named):
        await asyncio.sleep(self.seconds)
        return await super().confirm(named)

    async def kept(self, *login):
        await asyncio.sleep(self.seconds)
        return await super().kept(*login)


class Scene:
    """A game that the honest seat has joined, and usually opens. The scene is also its opponent."""

    away = False

    def __init__(
        self,
        game=None,
        *,
        channel=True,
        tower=False,
        protocol=3,
        play_money=False,
        clock=None,
        opens=True,
        tossed=False,
        **autonomy,
    ):
        game, genesis = game or TicTacToe(), genesis_of(protocol, play_money)
        offer = CreateApp(game.app_type, STAKE, game.params, None, channel)
        if clock or tossed:
            start = (None, toss.commit(_SECRETS)) if tossed else (int(opens), None)
            offer = replace(offer, conditions=Conditions(*start, clock))
        for number in range(100):
            self.clock = Clock(0)
            draft = drafts.Draft(offer, 0, bytes([number]))
            self.node = Node(self.clock, 0, CHEAT, draft, genesis, baited=True)
            join = self.node.app.join() if offer.conditions else JoinApp(self.node.app.id)
            self.node.submit(HONEST, drafts.Draft(join, 0), "joiner")
            for height in range(2, 3 + OPENING_DELAY):
                self._make_block(height)
            if self.node.app.opening_seat == int(opens):
                break
        self.wallet = wallet = Wallet(self.clock, self.node, 1, Autonomy(**autonomy), timed=False)
        self.relay = wallet.relays["ws://relay"] = Relay(self.clock, wallet)
        self.relay.opponent = self
        self.tower = None
        if tower:
            self.tower = SlowTower(self.clock, self.node, wallet, self, 0)
            wallet.towers["http://tower"] = self.tower
            self.tower.look()
        self.heard = Transcript.start(self.node.app.terms())
        self.heard_resignation = False
        self.agreements = []
        wallet.witness.on_agreement = self.agreements.append
        self.sent = []
        """What the wallet has given the node, whether or not the node took it."""
        wallet.witness.on_transaction = self.sent.append
        self.look()

    @property
    def seat(self):
        return self.wallet.seat

    def hear(self, transcript):
        self.heard = transcript

    def hear_resignation(self):
        self.heard_resignation = True

    def close(self):
        self.wallet.close()
        if self.tower:
            self.tower.close()

    def look(self):
        self.wallet.look()
        self.clock.do_what_is_due()

    def wait(self, seconds):
        self.wallet.wait(seconds)
        self.clock.do_what_is_due()

    def mine(self, blocks=1):
        """The first block takes what waits. The wallet is shown only the last."""
        for height in sorted({self.clock.height + 1, self.clock.height + blocks}):
            self._make_block(height)
        self.look()

    def _make_block(self, height):
        self.clock.height = height
        self.node.mine(height)

    def do(self, action):
        self.wallet.do(action)
        self.clock.do_what_is_due()

    def resign(self):
        self.wallet.resign()
        self.clock.do_what_is_due()

    def move(self, text):
        self.do(lambda seat: actions.make_move(seat, text))

    def answered(self, text=None):
        """What the opponent has heard, with a typed move of theirs or the bot's."""
        game, position = self.heard.terms.game, self.heard.position
        move = (
            game.parse_move(position, text, _SECRETS) if text else game.bot_move(position, _SECRETS)
        )
        return self.heard.sign(move, CHEAT)

    def move_on_chain(self, text=None):
        """The opponent's next move, after any of the wallet's that waits for a block."""
        self.mine()
        self.heard = self.seat.transcript
        draft = drafts.app_move(self.node.app, self.answered(text).receipts[-1].move, self.node.now)
        assert self.node.submit(CHEAT, draft, "cheat")
        self.mine()

    def send(self, transcript):
        self.carry(frames.Receipts(1, transcript.receipts))

    def carry(self, frame):
        self.relay.carry(frame)
        self.clock.do_what_is_due()

    def claim(self, transcript):
        assert self.node.submit(CHEAT, drafts.settlement(transcript), "cheat")
        self.mine()

    def pay(self, payer, payee, units):
        sent = transaction(payer, drafts.Draft(SendZBC(units), self.node.now), self.node.genesis)
        self.node.take(replace(sent, recipient=payee.account), "payer")
        self.mine()

    def play(self, moves):
        for number, text in enumerate(moves.split()):
            self.send(self.answered(text)) if number % 2 else self.move(text)
