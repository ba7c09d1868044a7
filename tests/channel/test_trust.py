from dataclasses import replace
from itertools import combinations

import pytest

from mano.channel.binary import sha3
from mano.channel.blocks import encode_fate
from mano.channel.bodies import SendZBC
from mano.channel.headers import Header, decode_header
from mano.channel.invitation import Invitation
from mano.channel.proofs import BlockProof, Handover
from mano.channel.replies import Effect
from mano.channel.state import changed_tags, genesis_tree, step, tag_of, unsealed_header
from mano.channel.trust import (
    Anchor,
    BadProof,
    OtherValidators,
    Unproved,
    after_handover,
    after_header,
    believe,
    proved_status,
)
from mano.channel.validators import SEALER_BYTES, Validator, Validators, seal_of
from mano.rules.errors import ManoError
from tests.node.kit import AUTHORITY, CREATOR, STRANGER, MemoryChain, genesis_of, key

GENESIS, DIGEST = genesis_of(), sha3(b"a block")
NEW = Anchor(GENESIS.hash)
KEYS = [key(f"validator {number}") for number in range(7)]


def set_of(serial, signers, genesis=GENESIS):
    members = (Validator(one.account, "né", "https://example.org") for one in signers)
    return Validators(genesis.hash, serial, tuple(members))


FIRST, SECOND, THIRD = Validators.of_genesis(GENESIS), set_of(1, KEYS[:4]), set_of(2, KEYS[3:])
SIGNERS = {FIRST: [AUTHORITY], SECOND: KEYS[:4], THIRD: KEYS[3:]}


def header(height, of=FIRST, then=None, signers=None, **fields):
    sets = {"validators": of.hash, "next_validators": (then or of).hash}
    plain = Header(3, height, height, bytes(32), bytes(64), bytes(32), ticks=height, **sets)
    return replace(plain, **fields).sealed_by(*signers or SIGNERS[of])


TO_SECOND = Handover(header(10, FIRST, SECOND), SECOND)
TO_THIRD = Handover(header(20, SECOND, THIRD), THIRD)


def followed(anchor, *handovers):
    for handover in handovers:
        anchor = after_handover(anchor, GENESIS, handover)
    return anchor


@pytest.mark.parametrize("count, least", [(1, 1), (2, 2), (3, 3), (4, 3), (5, 4), (6, 5), (7, 5)])
def test_a_seal_takes_any_signers_who_are_more_than_two_thirds(count, least):
    validators, signatures = set_of(1, KEYS[:count]), [one.sign(DIGEST) for one in KEYS]
    for size in range(count + 1):
        for places in combinations(range(count), size):
            seal = seal_of({place: signatures[place] for place in places})
            assert validators.have_sealed(DIGEST, seal) == (size >= least)


def test_a_seal_holds_each_signer_once_in_order_and_nothing_else():
    a, b, c, d, outsider = (bytes([at]) + one.sign(DIGEST) for at, one in enumerate(KEYS[:5]))
    assert SECOND.have_sealed(DIGEST, a + b + c) and not SECOND.have_sealed(bytes(32), a + b + c)
    for parts in [
        (a, b, b),
        (a, b, c, c),
        (b, a, c),
        (a, b, c, outsider),
        (a, b, b"\2" + b[1:]),
        (a, b, c, b"\3" + bytes(64)),
        (a, b, c, d[:-1]),
        (a, b, b"\2"),
    ]:
        assert not SECOND.have_sealed(DIGEST, b"".join(parts))
    assert not set_of(1, []).have_sealed(DIGEST, b"")


def test_no_byte_of_a_header_can_be_changed_unnoticed():
    anchor, true = followed(NEW, TO_SECOND), header(11, SECOND, signers=[*KEYS[:2], None, KEYS[3]])
    data = true.encode_header()
    assert decode_header(data) == true and len(true.seal) == 3 * SEALER_BYTES
    assert believe(anchor, GENESIS, true)
    for at in range(len(data)):
        with pytest.raises(ManoError):
            believe(
                anchor, GENESIS, decode_header(data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :])
            )


def test_a_header_that_was_believed_does_not_vouch_for_another():
    anchor = after_header(NEW, known := header(5))
    assert believe(anchor, GENESIS, known)
    for forged in replace(known, state_root=DIGEST), header(6, signers=[STRANGER]):
        with pytest.raises(BadProof):
            believe(anchor, GENESIS, forged)


def test_a_key_that_seals_two_chains_cannot_pass_one_off_as_the_other():
    other = Validators.of_genesis(genesis_of(min_fee=1))
    with pytest.raises(OtherValidators):
        believe(NEW, GENESIS, header(5, other, signers=[AUTHORITY]))


def test_block_0_is_believed_only_as_the_genesis_gives_it():
    root = genesis_tree(GENESIS).root.hash
    first = unsealed_header(3, 0, GENESIS.timestamp, root, root)
    assert believe(NEW, GENESIS, first)
    for forged in replace(first, state_root=DIGEST), replace(first, timestamp=2**40):
        with pytest.raises(BadProof):
            believe(NEW, GENESIS, forged)


def test_a_nodes_word_is_taken_only_until_the_chain_is_known_to_have_version_3():
    old, word = genesis_of(protocol=2), unsealed_header(2, 9, 9, DIGEST, DIGEST)
    assert believe(Anchor(old.hash), old, word) is False
    for anchor, genesis in [
        (NEW, GENESIS),
        (Anchor(old.hash, header(5)), old),
        (Anchor(old.hash).with_mark(SECOND.mark), old),
    ]:
        with pytest.raises(Unproved):
            believe(anchor, genesis, word)


def test_a_new_set_is_believed_after_its_handover_and_a_retired_one_no_longer():
    for count, present in enumerate(SIGNERS):
        anchor = followed(NEW, *(TO_SECOND, TO_THIRD)[:count])
        assert believe(anchor, GENESIS, header(30, present)) and not anchor.conflict
        for other in set(SIGNERS) - {present}:
            with pytest.raises(OtherValidators):
                believe(anchor, GENESIS, header(30, other))
    with pytest.raises(BadProof):
        believe(anchor, GENESIS, header(30, THIRD, signers=KEYS[3:5]))


def test_a_set_is_retired_once_its_last_block_is_seen_even_if_the_next_set_is_withheld():
    with pytest.raises(OtherValidators):
        believe(after_header(NEW, TO_SECOND.header), GENESIS, header(11))


@pytest.mark.parametrize(
    "handover",
    [
        TO_THIRD,
        Handover(header(10, FIRST, THIRD), THIRD),
        Handover(header(10), SECOND),
        Handover(TO_SECOND.header, set_of(1, [STRANGER])),
        Handover(header(10, FIRST, SECOND, signers=KEYS[:4]), SECOND),
        Handover(header(10, SECOND, signers=[AUTHORITY]), SECOND),
        Handover(header(10, FIRST, alien := set_of(1, KEYS, genesis_of(min_fee=1))), alien),
    ],
)
def test_a_handover_is_the_present_sets_seal_on_the_very_next_set(handover):
    with pytest.raises(BadProof):
        followed(NEW, handover)


def test_a_links_mark_keeps_a_retired_key_from_leading_a_new_client_astray():
    link = Invitation.to("http://example.org", followed(NEW, TO_SECOND, TO_THIRD))
    anchor = Invitation.parse(str(link)).anchor
    for seen, retired in ((), FIRST), ((TO_SECOND,), SECOND):
        with pytest.raises(OtherValidators):
            believe(followed(anchor, *seen), GENESIS, header(30, retired))
    usurper = set_of(2, [STRANGER])
    with pytest.raises(BadProof, match="link"):
        followed(anchor, TO_SECOND, Handover(header(20, SECOND, usurper), usurper))
    arrived = followed(anchor, TO_SECOND, TO_THIRD)
    assert believe(arrived, GENESIS, header(30, THIRD))
    assert arrived.with_mark(SECOND.mark) == arrived.with_mark(THIRD.mark) == arrived


@pytest.mark.parametrize(
    "other",
    [header(5, state_root=DIGEST), header(6), header(9, timestamp=4), header(9, ticks=4)],
    ids=["same height", "other parent", "earlier date", "fewer ticks"],
)
def test_two_seals_that_no_chain_holds_are_kept_as_proof_in_either_order(other):
    for first, second in (header(5), other), (other, header(5)):
        anchor = after_header(after_header(after_header(NEW, first), second), header(50))
        assert (anchor.conflict, anchor.header) == ((first, second), header(50))
        assert Anchor.stored(GENESIS.hash, anchor.to_text()) == anchor


def test_other_signers_of_one_block_its_child_and_an_old_block_are_no_conflict():
    anchor = followed(NEW, TO_SECOND)
    block = header(15, SECOND)
    child = header(16, SECOND, parent=block.hash)
    for one in block, block.sealed_by(*KEYS[:3]), child, header(12, SECOND):
        anchor = after_header(anchor, one)
    assert (anchor.conflict, anchor.header) == (None, child)


def test_a_set_that_sealed_a_block_after_it_had_handed_over_is_in_conflict():
    anchor = followed(after_header(NEW, header(99)), TO_SECOND)
    assert anchor.conflict == (header(99), TO_SECOND.header)


def test_two_runs_share_all_that_they_have_learnt():
    ahead, marked = followed(NEW, TO_SECOND), after_header(NEW, header(5)).with_mark(THIRD.mark)
    assert ahead.merged(marked) == marked.merged(ahead) == replace(ahead, mark=THIRD.mark)
    assert followed(ahead, TO_THIRD).merged(marked).mark == b""
    assert marked.merged(after_header(NEW, header(5, state_root=DIGEST))).conflict


def test_an_effect_is_proved_only_by_the_list_that_the_header_has_the_hash_of():
    chain = MemoryChain()
    block = chain.block(sent := chain.sign(CREATOR, SendZBC(1)))
    true = BlockProof(block, encode_fate(sent.hash, Effect.PAID_NOOP, "no_recipient"))
    assert proved_status(true, sent.hash).reason == "no_recipient"
    false = BlockProof(block, encode_fate(sent.hash, Effect.APPLIED, None))
    for proof, wanted in (false, sent.hash), (true, DIGEST):
        with pytest.raises(BadProof):
            proved_status(proof, wanted)


def test_steps_name_what_changed_only_if_none_is_missing_or_altered():
    first = step(DIGEST, bytes(32), [b"a", b"b"])
    second = step(sha3(first), bytes(32), [b"c"])
    before, after = header(1, changes=DIGEST), header(9, changes=sha3(second))
    assert changed_tags(before, after, [second, first]) == set(map(tag_of, [b"a", b"b", b"c"]))
    assert changed_tags(after, after, []) == set()
    for steps in [], [first], [second], [first[:-4], second]:
        assert changed_tags(before, after, steps) is None
