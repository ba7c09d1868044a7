"""The scenarios of version 1's fixtures. Each docstring becomes a fixture's `about`."""

import itertools
from collections import deque
from dataclasses import replace

from mano.channel.accounts import AccountKind
from mano.channel.appbytes import encode_app
from mano.channel.apps import OFFER_LIFETIME, WINDOW, App
from mano.channel.binary import i64, sha3, u32
from mano.channel.blocks import Entry, encode_entry
from mano.channel.bodies import (
    AppMove,
    ClaimAppTimeout,
    CreateApp,
    JoinApp,
    ResignApp,
    SendZBC,
    SettleApp,
)
from mano.channel.replies import Effect
from mano.channel.transactions import MAX_BODY_BYTES, OWNERLESS, TIMESTAMP_TOLERANCE, WITHDRAWAL
from mano.rules.boards.connect_four import ConnectFour
from mano.rules.boards.gomoku import Gomoku
from tests.channel.foreign import ForeignSigner, signer_of
from tests.node.kit import (
    AUTHORITY,
    CREATOR,
    DRAWN,
    FEE,
    FUNDS,
    JOINER,
    OPENER_WINS,
    SEATS,
    STAKE,
    STRANGER,
    damaged,
    key,
    offer,
    settlement,
)
from tests.node.roles.follow.forger import signed
from tests.rules.kit import Sitting, casino

NOBODYS = ForeignSigner(OWNERLESS, lambda _: bytes(63) + b"\x80")
"""The all-zero Polkadot account, with the signature that fits every digest."""


def payments(chain):
    """Payments, and what no block may hold."""
    pay, to = SendZBC(7), {"recipient": JOINER.account}
    paid = chain.send("A payment", CREATOR, pay, **to)
    chain.block("The same again", (paid, "duplicate_transaction"))
    chain.send("To oneself", CREATOR, pay, recipient=CREATOR.account)
    chain.send("The whole of a high fee is taken", CREATOR, pay, fee=3 * FEE, **to)
    chain.send("One unit short of the fee", CREATOR, pay, "fee_too_low", fee=FEE - 1, **to)
    for skew, reason in (TIMESTAMP_TOLERANCE, None), (TIMESTAMP_TOLERANCE + 1, "bad_timestamp"):
        for date in chain.timestamp - skew, chain.timestamp + skew:
            chain.send(f"Dated {skew} seconds off", CREATOR, pay, reason, timestamp=date, **to)
    chain.timestamp += 15
    poor = key("poor")
    chain.send("From a new account", poor, pay, "unknown_account", **to)
    chain.send("It gets less than a fee", CREATOR, SendZBC(FEE - 1), recipient=poor.account)
    chain.send("It cannot pay the fee", poor, pay, "insufficient_balance", **to)
    chain.send("To nobody", CREATOR, pay, "no_recipient")
    chain.send("Of nothing", CREATOR, SendZBC(0), "bad_amount", **to)
    chain.send("Of too much", STRANGER, SendZBC(FUNDS), "insufficient_balance", **to)
    chain.send("Of all that is left", STRANGER, SendZBC(FUNDS - 2 * FEE), **to)
    chain.send("A byte left over", CREATOR, pay, "malformed", body=pay.encode() + b"\0", **to)
    chain.send("The producer pays itself the fee", AUTHORITY, pay, **to)


def accounts(chain):
    """Each type of account signs transactions and receipts."""
    people = [signer_of(kind, sha3(b"foreign")) for kind in AccountKind]
    for person in *people, NOBODYS:
        chain.send("Funds", CREATOR, SendZBC(10 * STAKE), recipient=person.account)
    for seats in itertools.pairwise(people):
        app = chain.start(seats=seats)
        filed = settlement(app, OPENER_WINS, seats)
        for seq in 1, 2:
            chain.send("A damaged receipt", seats[0], damaged(filed, seq), "bad_signature")
        chain.send("A settlement", seats[1], filed)
    chain.send("The all-zero Polkadot account pays", NOBODYS, SendZBC(1), recipient=JOINER.account)


def offers(chain):
    """Offers: made, refused, joined, withdrawn and expired."""
    for about, body, reason in [
        ("Three seats, which is checked first", offer(seats=3, stake_token=1), "bad_seats"),
        ("Another token", offer(stake_token=1, stake=0), "bad_token"),
        ("No stake", CreateApp(99, 0), "bad_stake"),
        ("No such game", CreateApp(99, STAKE), "unknown_game"),
        ("Params for tic-tac-toe", CreateApp(1, STAKE, b"\1"), "bad_params"),
        ("To oneself", offer(stake=FUNDS, opponent=CREATOR.account), "own_app"),
        ("More than one has", offer(stake=FUNDS), "insufficient_balance"),
        ("No channel flag", offer(channel=None), None),
        ("An opponent with no length", offer(opponent=JOINER.account, bare_opponent=True), None),
    ]:
        chain.send(about, CREATOR, body, reason)
    bare = offer(channel=None).encode()
    for about, tail, reason in [
        ("A flag of 2", b"\2", "malformed"),
        ("Two bytes after the params", b"\1\0", "malformed"),
        ("An opponent of type 5", u32(5) + bytes(32), "unsupported_account"),
        ("An opponent of length 35", u32(35) + JOINER.account.encode(), "malformed"),
    ]:
        chain.send(about, CREATOR, offer(), reason, body=bare + tail)
    again = chain.sign(CREATOR, offer())
    planted = App(again.id, 1, b"", True, STAKE, (STRANGER.account,), 10**6)
    chain.step("An app that has the next offer's id", plant_app=encode_app(planted, 1).hex())
    chain.block("That offer", (again, "duplicate_app"))

    invited = chain.send("To one opponent", CREATOR, offer(opponent=JOINER.account)).id
    chain.send("A join of no app", JOINER, JoinApp(1), "unknown_app")
    chain.send("By the creator", CREATOR, JoinApp(invited), "own_app")
    chain.send("By another", STRANGER, JoinApp(invited), "not_invited")
    chain.send("By that opponent", JOINER, JoinApp(invited))
    chain.send("Once more", JOINER, JoinApp(invited), "not_open")
    dear = chain.send("A high stake", STRANGER, offer(stake=FUNDS - 9 * FEE)).id
    chain.send("A join without the stake", JOINER, JoinApp(dear), "insufficient_balance")
    chain.send("Another withdraws it", JOINER, ResignApp(dear), "not_seated")
    chain.send("Its creator does", STRANGER, ResignApp(dear), message=WITHDRAWAL)
    last = chain.send("An offer that nobody takes", CREATOR, offer()).id
    chain.wait("Its last block", OFFER_LIFETIME - 1)
    chain.send("It expires before this join", JOINER, JoinApp(last), "not_open")


def settlements(chain):
    """Claims: refused, overridden in the last block and one too late, and paid."""
    early = chain.send("An offer", CREATOR, offer()).id
    chain.send("A claim on it", CREATOR, SettleApp(early, ()), "not_active")
    chain.send("It is joined", JOINER, JoinApp(early))
    chain.send("A claim before the draw", CREATOR, SettleApp(early, ()), "not_active")
    chain.send("A claim with no receipts, of any date", CREATOR, SettleApp(early, ()), timestamp=0)
    on_chain, drawn, won = chain.start(channel=False), chain.start(), chain.start(stake=149)
    whole = settlement(won, OPENER_WINS)
    for about, sender, body, reason in [
        ("No such app", CREATOR, SettleApp(1, ()), "unknown_app"),
        ("A game on chain", CREATOR, SettleApp(on_chain.id, ()), "not_channel"),
        ("From a stranger", STRANGER, whole, "not_seated"),
        ("Out of turn", CREATOR, damaged(whole, 2, seat=won.opening_seat), "wrong_turn"),
        ("A taken cell", CREATOR, damaged(whole, 2, move=OPENER_WINS[0]), "illegal_move"),
        ("The first fault counts", CREATOR, damaged(damaged(whole, 3, seat=9), 2), "bad_signature"),
        ("A move on chain", CREATOR, AppMove(won.id, b"\0"), "channel_app"),
        ("A resignation on chain", CREATOR, ResignApp(won.id), "channel_app"),
        ("A timeout on chain", CREATOR, ClaimAppTimeout(won.id), "channel_app"),
    ]:
        chain.send(about, sender, body, reason)
    chain.send("final_seq is not count", CREATOR, whole, "malformed", body=i64(1) + u32(1) + u32(0))
    chain.send("1025 receipts", CREATOR, whole, "malformed", body=i64(1) + u32(1025) * 2)
    chain.send("A draw", CREATOR, settlement(drawn, DRAWN))
    chain.send("A stale claim", JOINER, settlement(won, DRAWN[:3]))
    chain.send("One as long", CREATOR, settlement(won, OPENER_WINS[:3]), "not_higher")
    chain.wait("The first two claims are paid", WINDOW - 2)
    chain.send("Another branch overrides in the last block", CREATOR, settlement(won, DRAWN[4::-1]))
    chain.wait("Its own window", WINDOW)
    chain.send("An override one block late", JOINER, settlement(won, DRAWN), "not_active")


def on_chain(chain):
    """Play with a transaction for each move."""
    early = chain.send("An offer", CREATOR, offer(channel=False)).id
    chain.send("It is joined", JOINER, JoinApp(early))
    chain.send("A move before the draw", CREATOR, AppMove(early, b"\0"), "not_active")
    chain.send("The creator resigns unmoved", CREATOR, ResignApp(early), "not_moved")
    chain.send("A late withdrawal", JOINER, ResignApp(early), "not_open", message=WITHDRAWAL)
    chain.send("A stranger resigns", STRANGER, ResignApp(early), "not_seated")
    chain.send("The joiner resigns", JOINER, ResignApp(early))
    chain.send("And again", JOINER, ResignApp(early), "not_active")
    for moves in OPENER_WINS, DRAWN:
        app = chain.start(channel=False)
        for seq, move in enumerate(moves):
            chain.send("A move", SEATS[(app.opening_seat + seq) % 2], AppMove(app.id, move))
    app = chain.start(channel=False)
    opener, other = SEATS[app.opening_seat], SEATS[1 - app.opening_seat]
    chain.send("In no app", opener, AppMove(1, b"\0"), "unknown_app")
    chain.send("By a stranger", STRANGER, AppMove(app.id, b"\0"), "not_seated")
    chain.send("Out of turn", other, AppMove(app.id, b"\0"), "wrong_turn")
    chain.send("Off the board", opener, AppMove(app.id, b"\x09"), "illegal_move")
    chain.send("A timeout on one's own turn", opener, ClaimAppTimeout(app.id), "own_turn")
    chain.wait("The deadline passes", WINDOW)
    chain.send("A late move counts", opener, AppMove(app.id, b"\0"))
    chain.wait("Up to the next deadline", WINDOW - 1)
    chain.send("A timeout in its block", opener, ClaimAppTimeout(app.id), "too_early")
    chain.send("And in the next", opener, ClaimAppTimeout(app.id))


def games(chain):
    """A whole game of each kind in a channel, paid."""
    for game in ConnectFour(), Gomoku(bytes([9])), casino(rounds=12), casino("dice", rounds=2):
        app = chain.start(game)
        moves = Sitting(game, opening_seat=app.opening_seat).finish().moves
        chain.send("Its receipts", CREATOR, settlement(app, moves))
    chain.wait("All are paid", WINDOW + 1)


def later_features(chain):
    """What needs version 2 fails in version 1 as any unknown thing does."""
    for app_type in 2, 4, 5, 7, 8, 202:
        for params in b"", b"\xff" * 3:
            body = CreateApp(app_type, STAKE, params)
            chain.send(f"A game of type {app_type}", CREATOR, body, "unknown_game")
    by_chips = CreateApp(200, STAKE, b"\2" + casino().params[1:])
    chain.send("Casino rules version 2", CREATOR, by_chips, "bad_params")
    for pace in b"\0\0", b"\2\0":
        for tail in b"", JOINER.account.encode(), u32(36) + u32(5) + bytes(32):
            body = offer(channel=None).encode() + tail + b"\1" + pace
            chain.send("An offer with a pace", CREATOR, offer(), "malformed", body=body)
        chain.send("A join with a pace", JOINER, JoinApp(1), "malformed", body=i64(1) + pace)


def unreadable(chain):
    """Bytes that are no transaction, genesis or block."""
    plain = chain.sign(CREATOR, SendZBC(1), message=b"")
    data, tail = plain.encode(), 4 + 4 + 64
    too_long = [
        (data[: -tail - 12] + u32(MAX_BODY_BYTES + 1)).hex(),
        {"repeat": "00", "times": MAX_BODY_BYTES + 1},
        data[-tail:].hex(),
    ]
    chain.refused("A body over the limit", "too_large", read_transaction=too_long)
    for about, reason, broken in [
        ("Cut short", "malformed", data[:-1]),
        ("A byte left over", "malformed", data + b"\0"),
        ("Type 2", "unsupported_type", u32(2) + data[4:]),
        ("Envelope version 2", "unsupported_version", data[:4] + b"\2" + data[5:]),
        ("A sender of type 5", "unsupported_account", data[:13] + u32(5) + data[17:]),
        ("An escrow", "unsupported_escrow", data[:-tail] + u32(0) + data[4 - tail :]),
        ("A long message", "too_large", data[:-68] + u32(257) + bytes(257) + data[-64:]),
    ]:
        chain.refused(about, reason, read_transaction=broken.hex())
    genesis = chain.runner.producer.genesis.encode()
    for about, reason, broken in [
        ("A version to come", "newer_protocol", u32(1000) + genesis[4:]),
        ("Version 0", "malformed", u32(0) + genesis[4:]),
        ("No block time and no faucet", "malformed", genesis[:48] + u32(0) + genesis[52:]),
        ("An account funded with 0", "malformed", genesis[:-8] + bytes(8)),
    ]:
        chain.refused(about, reason, read_genesis=broken.hex())


def blocks(chain):
    """Blocks that whoever replays them refuses."""
    chain.wait("Two blocks", 2)
    real, payment = chain.runner.producer, chain.sign(CREATOR, SendZBC(1), recipient=JOINER.account)
    trial = real.fork()
    good, other = (
        trial.produce(AUTHORITY, 1000 * chain.timestamp, deque([payment])),
        bytes(range(32)),
    )

    def holding(transaction, effect=Effect.APPLIED, reason=None):
        return signed(good, entries=(Entry(transaction, effect, reason),))

    for about, reason, block in [
        ("Another's signature", "bad_block_signature", replace(good, seal=bytes(65))),
        ("A height too far", "wrong_height", signed(good, height=4, parent=other)),
        ("Another parent", "wrong_parent", signed(good, parent=other, timestamp=0)),
        ("Before its parent", "bad_block_timestamp", signed(good, timestamp=chain.timestamp - 1)),
        ("Another seed", "bad_seed", signed(good, seed_proof=AUTHORITY.sign(other))),
        ("An unsigned payment", "bad_transaction", holding(replace(payment, signature=bytes(64)))),
        ("One payment twice", "bad_transaction", signed(good, entries=good.entries * 2)),
        ("Another effect", "wrong_effect", holding(payment, Effect.PAID_NOOP, "bad_amount")),
        ("Another root", "wrong_state_root", signed(good, state_root=other)),
    ]:
        chain.refused(about, reason, replay=block.encode().hex())
    data = good.encode()
    chain.refused("A version to come", "newer_protocol", replay=(u32(1000) + data[4:]).hex())
    chain.refused("An effect of 3", "malformed", replay=(data[:-3] + b"\3\0\0").hex())
    large = Entry(chain.altered(CREATOR, payment, body=bytes(MAX_BODY_BYTES)), Effect.APPLIED)
    before, after = encode_entry(large).split(u32(MAX_BODY_BYTES) + bytes(MAX_BODY_BYTES))
    zeros = {"repeat": "00", "times": MAX_BODY_BYTES}
    entries = {"repeat": [(before + u32(MAX_BODY_BYTES)).hex(), zeros, after.hex()], "times": 16}
    head = signed(good, entries=(large,) * 16).head().hex()
    chain.refused("Over 4 MiB", "block_too_large", replay=[head, entries])
    chain.block("The block that all these were made from", (payment, None))


SCENARIOS = (
    payments,
    accounts,
    offers,
    settlements,
    on_chain,
    games,
    later_features,
    unreadable,
    blocks,
)
