"""Rules 1, 2 and 11, as the store holds them between processes."""

from contextlib import closing

import pytest

from mano.channel.receipts import Receipt
from mano.channel.replay import Terms, Transcript
from mano.channel.signatures import Signer
from mano.rules import ManoError, load_game
from mano.wallet.platform.native.disk import FileDisk
from mano.wallet.play.journal import Journal, Overtaken
from mano.wallet.safety.situation import AutoMove, Doubt
from mano.wallet.store.database import WalletStore

ME, OPPONENT = Signer(bytes(32)), Signer(bytes([1]) * 32)
TERMS = Terms(7, load_game(1, b""), (ME.account, OPPONENT.account), 0)
GENESIS = bytes(32)


@pytest.fixture
def stores(tmp_path):
    with closing(FileDisk(tmp_path)) as first, closing(FileDisk(tmp_path)) as second:
        one, other = WalletStore(first), WalletStore(second)
        one.meet(TERMS.app_id, GENESIS, Doubt.NONE)
        yield one, other


def test_of_two_processes_that_sign_one_seq_only_the_first_gets_a_receipt(stores):
    one, other = (Journal(store, TERMS, 0) for store in stores)
    one.sign(b"\4", ME, 1)
    with pytest.raises(Overtaken):
        other.sign(b"\0", ME, 1)
    assert other.transcript.seq == 0
    other.reload()
    assert other.transcript == one.transcript


def test_the_database_itself_refuses_a_seq_that_was_signed(stores):
    stores[0].spend_seq(TERMS.app_id, 1, b"\4")
    journal = Journal(stores[1], TERMS, 0)
    with pytest.raises(ManoError, match="already signed move 1"):
        journal.sign(b"\0", ME, 1)
    assert journal.transcript.seq == 0 and stores[0].receipts(TERMS.app_id) == ()


def test_of_two_versions_of_an_unanswered_move_the_first_stored_is_kept(stores):
    one, other = (Journal(store, TERMS, 0) for store in stores)
    one.sign(b"\4", ME, 1)
    first, second = (one.transcript.sign(move, OPPONENT) for move in (b"\0", b"\1"))
    one.offer(1, first.receipts, 1)
    other.offer(1, second.receipts, 1)
    assert other.transcript == first


def test_a_receipt_under_my_key_from_elsewhere_is_noted_on_disk(stores):
    Journal(stores[0], TERMS, 0).offer(1, Transcript.start(TERMS).sign(b"\4", ME).receipts, 1)
    assert stores[1].record(TERMS.app_id).doubt is Doubt.SECOND_COPY


def test_an_app_id_met_under_one_genesis_is_never_played_under_another(stores):
    with pytest.raises(ManoError, match="on another chain"):
        stores[1].meet(TERMS.app_id, bytes([1]) * 32, Doubt.NONE)


def played(store, moves):
    journal = Journal(store, TERMS, 0)
    for number, move in enumerate(moves):
        if number % 2:
            journal.offer(1, journal.transcript.sign(bytes([move]), OPPONENT).receipts, 1)
        else:
            journal.sign(bytes([move]), ME, 1)
    return journal


def test_a_damaged_signature_costs_the_receipts_from_there_on_and_no_more(stores):
    whole = played(stores[0], [4, 0, 8, 2]).transcript
    stores[0].disk.db.execute("UPDATE receipts SET signature = zeroblob(64) WHERE seq = 3")
    journal = Journal(stores[1], TERMS, 0)
    assert (journal.transcript, journal.record.doubt) == (whole.prefix(2), Doubt.RESTORED)


def test_moves_made_on_chain_have_no_signature_and_are_not_taken_for_damage(stores):
    moves = Transcript.start(TERMS).extend([Receipt(0, b"\4", b"")], trusted=True)
    Journal(stores[0], TERMS, 0).keep(moves, Doubt.NONE, 1)
    journal = Journal(stores[1], TERMS, 0)
    assert (journal.transcript, journal.record.doubt) == (moves, Doubt.NONE)


def test_receipts_are_kept_though_another_process_wrote_as_they_came(stores, monkeypatch):
    one, other = played(stores[0], [4]), Journal(stores[1], TERMS, 0)
    answered = one.transcript.sign(b"\0", OPPONENT)
    whole = answered.sign(b"\1", ME)
    monkeypatch.setattr(other, "note_fork", lambda _: one.offer(1, answered.receipts, 1))
    other.offer(1, whole.receipts, 1)
    assert stores[0].receipts(TERMS.app_id) == whole.receipts


def test_a_fork_is_known_at_once_and_to_every_process(stores):
    journal = played(stores[0], [4, 0])
    journal.note_fork(journal.transcript.prefix(1).sign(b"\1", OPPONENT))
    assert journal.record.doubted and stores[1].record(TERMS.app_id).doubted


def test_a_move_is_delivered_only_once_the_opponent_names_it(stores):
    journal = played(stores[0], [4])
    for seq, delivered in (0, False), (2, False), (1, True):
        journal.acknowledge(seq)
        assert journal.delivered == Journal(stores[1], TERMS, 0).delivered == delivered


def test_no_move_after_running_out_shows_that_this_copy_is_the_latest(stores):
    journal = Journal(stores[0], TERMS, 0)
    journal.sign(b"\4", ME, 1, AutoMove.AUDIT)
    journal.offer(1, journal.transcript.sign(b"\0", OPPONENT).receipts, 1)
    journal.sign(b"\1", ME, 1, AutoMove.ROUTINE)
    assert journal.signed_here is None
