import sqlite3
from contextlib import closing
from random import Random

import pytest

from mano.channel.apps import Status
from mano.channel.binary import sha3
from mano.channel.bodies import AppMove, JoinApp, ResignApp, SendZBC
from mano.channel.state import AccountState, account_key, app_in, id_in, place_key
from mano.channel.tree import Leaf, Tree, Unread
from mano.node.chain.roots import StateTree
from mano.node.storage.store import SCHEMA, ChainStore
from mano.node.storage.tree import KEPT_ROOTS, is_whole, read_tree, write_tree
from mano.service.runtime.database import connect
from tests.channel.naive import naive_root, some_changes
from tests.node.kit import CREATOR, JOINER, PEOPLE, MemoryChain, genesis_of, offer


def values_in(tree):
    return {node.key: node.value for node in tree.nodes() if isinstance(node, Leaf)}


def require_no_row_lost_or_leaked(connection):
    """Every kept root is whole, and any other row is listed once, to be deleted."""
    roots = connection.execute("SELECT hash, row, replaced FROM roots ORDER BY height").fetchall()
    trees = [Tree(Unread(*root[:2]), read_tree(connection).tree.read) for root in roots]
    assert len(trees) <= KEPT_ROOTS and all(map(is_whole, trees))
    doomed = [row for *_, rows in roots for row in memoryview(rows).cast("Q")]
    held = [*doomed, *(node.row for node in trees[-1].nodes())]
    assert sorted(held) == [row for (row,) in connection.execute("SELECT row FROM tree")]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "chain.sqlite"


@pytest.mark.parametrize("seed", range(4))
def test_a_stored_tree_is_the_models_after_any_batches_of_changes(path, seed):
    ChainStore.create(path, genesis_of())
    with closing(connect(path, SCHEMA)) as connection:
        connection.execute("BEGIN")
        chance, model = Random(seed), values_in(read_tree(connection).tree)
        for height in range(1, 40):
            tree, replaced = read_tree(connection).tree, []
            for _ in range(chance.randint(1, 3)):
                tree = tree.updated(some_changes(chance, model), replaced)
            write_tree(connection, height, StateTree(tree, sha3(b"%d" % height)), replaced)
            stored = read_tree(connection).tree
            assert (stored.root.hash, values_in(stored)) == (naive_root(model), model)
            require_no_row_lost_or_leaked(connection)


def some_transactions(chain, chance, ids):
    """Offers, joins, withdrawals, moves and resignations, of which many fail."""
    for _ in range(chance.randint(0, 8)):
        sender, app_id = chance.choice(PEOPLE), chance.choice(ids[-12:] or [0])
        bodies = (
            offer(stake=100, channel=False),
            JoinApp(app_id),
            JoinApp(app_id),
            ResignApp(app_id),
        )
        body = chance.choice([*bodies, AppMove(app_id, bytes([chance.randrange(9)]))])
        yield (sent := chain.sign(sender, body))
        ids += [sent.id] * (body is bodies[0])


@pytest.mark.parametrize("protocol", [1, 2, 3])
def test_the_tree_holds_each_app_balance_and_list_through_batches_and_an_upgrade(path, protocol):
    ChainStore.create(path, genesis_of(protocol=protocol))
    chance, ids, statuses = Random(protocol), [], set()
    with closing(ChainStore(path)) as store, closing(connect(path, SCHEMA)) as connection:
        for number in range(40):
            chain = MemoryChain(store.begin())
            for place in range(chance.randint(1, 3)):
                chain.upgrade_to = 3 if (number, place) > (20, 0) else 1
                chain.block(*some_transactions(chain, chance, ids))
            store.append(chain.batch)
            require_no_row_lost_or_leaked(connection)
            values, apps = values_in(store.state().tree), list(filter(None, map(store.app, ids)))
            assert [app_in(values, app.id) for app in apps] == apps
            statuses |= {app.status for app in apps}
            listed = 0
            for account in (person.account for person in PEOPLE):
                held = AccountState.decode(values[account_key(account)])
                places = [id_in(values[place_key(account, at)]) for at in range(held.games)]
                unended = [app.id for app in apps if account in app.players and not app.ended]
                assert (held.balance, sorted(places)) == (store.holding(account), sorted(unended))
                listed += held.games
            kinds = [key[:1] for key in values]
            assert kinds.count(b"g") == listed
            assert kinds.count(b"l") == sum(not app.ended for app in apps)
        assert statuses == set(Status) and store.tip().state_root == naive_root(values)


def test_empty_blocks_add_nothing_to_the_tree_and_payments_leave_nothing_behind(path):
    ChainStore.create(path, genesis_of())
    with closing(ChainStore(path)) as store, closing(sqlite3.connect(path)) as connection:

        def rows_after(blocks, paying):
            for _ in range(blocks):
                chain = MemoryChain(store.begin())
                chain.block(*[chain.sign(CREATOR, SendZBC(1), recipient=JOINER.account)] * paying)
                store.append(chain.batch)
            return [
                connection.execute(f"SELECT * FROM {of}").fetchall() for of in ("tree", "roots")
            ]

        settled = rows_after(KEPT_ROOTS + 2, paying=True)
        assert rows_after(20, paying=False) == settled
        assert list(map(len, rows_after(20, paying=True))) == list(map(len, settled))
