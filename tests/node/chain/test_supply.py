"""Any sequence of transactions, sound or not, on a real store and beside a follower in memory."""

import sqlite3
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from mano.channel.apps import Status
from mano.channel.blocks import Block
from mano.channel.bodies import AppMove, ClaimAppTimeout, JoinApp, ResignApp, SendZBC, SettleApp
from mano.channel.pays import payouts
from mano.node.chain.batch import Batch
from mano.node.storage.journal import build_journal
from mano.node.storage.store import ChainStore
from tests.node.kit import (
    AUTHORITY,
    DRAWN,
    FEE,
    FUNDS,
    OPENER_WINS,
    PEOPLE,
    STAKE,
    MemoryChain,
    close,
    damaged,
    genesis_of,
    offer,
    settlement,
)

SIGNERS = {person.account: person for person in (*PEOPLE, AUTHORITY)}
people = st.sampled_from(list(SIGNERS.values()))
amounts = st.sampled_from([STAKE, 1, 149, FUNDS // 2, FUNDS - FEE, 0, 2**62])
picks = st.integers(0, 99)
games = st.sampled_from([OPENER_WINS, DRAWN])

endings = set()


class Economy(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, genesis = tempfile.TemporaryDirectory(), genesis_of(protocol=1)
        ChainStore.create(Path(self.folder.name) / "chain", genesis)
        self.store = ChainStore(Path(self.folder.name) / "chain")
        self.chain, self.follower = MemoryChain(self.store.begin()), Batch.from_genesis(genesis)
        self.waiting, self.ended = [], {}

    def teardown(self):
        self.store.close()
        with self.folder, self.database() as database:
            kept = database.execute("SELECT * FROM entries").fetchall()
            database.execute("DELETE FROM entries")
            build_journal(database)
            assert database.execute("SELECT * FROM entries").fetchall() == kept

    def database(self):
        return closing(sqlite3.connect(Path(self.folder.name) / "chain"))

    def send(self, sender, body, **fields):
        self.waiting.append(self.chain.sign(sender, body, **fields))

    def pick(self, number, wanted=lambda app: True):
        apps = list(self.follower.ledger.apps.values())
        apps = [app for app in apps if wanted(app)] or apps
        return apps[number % len(apps)]

    def seat(self, app, number):
        return SIGNERS[app.players[number % len(app.players)]]

    @initialize(protocol=st.sampled_from([1, 2]))
    def start_games(self, protocol):
        self.chain.upgrade_to = protocol
        for channel in (True, False) * 2:
            self.chain.start(channel=channel)
        self.mine(1)

    @rule(sender=people, recipient=people, amount=amounts, fee=st.sampled_from([FEE, 0, STAKE]))
    def pay(self, sender, recipient, amount, fee):
        self.send(sender, SendZBC(amount), recipient=recipient.account, fee=fee)

    @rule(sender=people, stake=amounts, channel=st.booleans())
    def create(self, sender, stake, channel):
        self.send(sender, offer(stake=stake, channel=channel))
        self.mine(1)

    @rule(sender=people, number=picks, kind=st.sampled_from([JoinApp, ResignApp]))
    def answer_an_offer(self, sender, number, kind):
        self.send(sender, kind(self.pick(number, lambda app: app.status is Status.OPEN).id))

    @rule(number=picks, seat=picks, kind=st.sampled_from([ClaimAppTimeout, ResignApp]))
    def end_a_game(self, number, seat, kind):
        app = self.pick(number)
        self.send(self.seat(app, seat), kind(app.id))

    @rule(number=picks, moves=games, count=st.integers(1, 9))
    def move(self, number, moves, count):
        app = self.pick(number)
        for ahead, move in enumerate(moves[app.seq :][:count]):
            self.send(self.seat(app, (app.turn or 0) + ahead), AppMove(app.id, move))

    @rule(number=picks, seat=picks, moves=games, cut=st.integers(0, 3), forged=st.booleans())
    def settle(self, number, seat, moves, cut, forged):
        app = self.pick(number)
        body = SettleApp(app.id, ())
        if app.opening_seat is not None:
            seats = [SIGNERS[player] for player in app.players]
            body = settlement(app, moves[: len(moves) - cut], seats)
        self.send(self.seat(app, seat), damaged(body, 1) if forged and body.receipts else body)

    @rule(number=picks, seat=picks, moves=games, cut=st.integers(0, 1))
    def let_a_window_pass(self, number, seat, moves, cut):
        self.settle(number, seat, moves, cut, forged=False)
        self.mine(242)
        self.end_a_game(number + 1, seat, ClaimAppTimeout)

    @rule(number=picks, seat=picks, as_claimed=st.booleans(), fee=amounts)
    def upgrade_and_agree(self, number, seat, as_claimed, fee):
        self.chain.upgrade_to, app = 2, self.pick(number, lambda app: app.channel)
        pays = app.claim.pays if as_claimed and app.claim else payouts(app.stake, seat % 2)
        body = close(self.chain.genesis_hash, app, self.seat(app, seat + 1), pays)
        self.send(self.seat(app, seat), body, fee=fee)

    @rule(blocks=st.sampled_from([1, 1, 2, 3, 242]))
    def mine(self, blocks):
        self.chain.block(*self.waiting)
        self.chain.mine(blocks - 1)
        for block in self.chain.batch.blocks:
            self.follower.replay(Block.decode(block.encode()))
        self.store.append(self.chain.batch)
        self.chain.batch, self.waiting = self.store.begin(), []

    @invariant()
    def the_supply_adds_up(self):
        ledger = self.follower.ledger
        parts = [*ledger.balances.values(), *(app.pot for app in ledger.apps.values()), ledger.pool]
        assert min(parts) >= 0 and sum(parts) == self.store.genesis.supply
        assert ledger.pool == sum(app.result.rake for app in ledger.apps.values() if app.result)

    @invariant()
    def the_store_holds_what_the_follower_does(self):
        ledger, stored = self.follower.ledger, self.store.ledger()
        assert (self.store.tip(), stored.pool) == (self.follower.tip, ledger.pool)
        assert {account: stored.holding(account) for account in ledger.balances} == ledger.balances
        assert {app_id: stored.app(app_id) for app_id in ledger.apps} == ledger.apps

    @invariant()
    def each_account_s_entries_add_up_to_its_balance(self):
        sums, ledger = Counter(), self.follower.ledger
        with self.database() as database:
            query = "SELECT account, amount, balance FROM entries ORDER BY number"
            for account, amount, balance in database.execute(query):
                sums[account] += amount
                assert amount != 0 and sums[account] == balance >= 0
        assert dict(sums) == {one.encode(): units for one, units in ledger.balances.items()}

    @invariant()
    def an_ended_app_never_changes(self):
        for app in self.follower.ledger.apps.values():
            if app.ended:
                assert self.ended.setdefault(app.id, app) == app
                endings.add((app.channel, app.result.kind) if app.result else "cancelled")


@pytest.mark.slow
def test_the_supply_adds_up_after_any_sequence_of_transactions():
    run_state_machine_as_test(Economy, settings=settings(max_examples=40, stateful_step_count=40))
    assert len(endings) >= 6, f"the sequences reached too few kinds of ending: {endings}"
