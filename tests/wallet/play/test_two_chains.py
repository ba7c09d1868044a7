"""Validators who seal two chains, and a wallet that has a node on each."""

from functools import partial

import pytest

from mano.channel.apps import WINDOW
from mano.channel.trust import in_conflict
from mano.channel.validators import Validators
from mano.wallet.safety.drafts import settlement
from mano.wallet.store.database import WalletStore
from tests.simulation.keys import CHEAT
from tests.wallet.play.test_lying_node import alerts, join, outcome


class Fork:
    """The scene's own node is on the first branch. Each block is made on both."""

    def __init__(self, scene):
        self.scene, self.nodes = scene, (scene.node, scene.node.branch())
        scene.wallet.add_node("http://other", self.nodes[1])
        scene.wallet.stop()
        scene.look()

    def claim(self, branch, transcript):
        assert self.nodes[branch].submit(CHEAT, settlement(transcript), "cheat")

    def mine(self):
        self.nodes[1].mine(self.scene.clock.height + 1)
        self.scene.mine()

    @property
    def claims(self):
        return [node.app.claim and node.app.claim.final_seq for node in self.nodes]


@pytest.fixture
def fork(stage):
    scene = stage()
    scene.play("a1 b2 c3")
    return Fork(scene)


@pytest.mark.parametrize("claims", [(2, None), (None, 2), (0, 2)])
def test_a_claim_is_answered_on_whichever_branch_has_it(fork, claims):
    for branch, length in enumerate(claims):
        if length is not None:
            fork.claim(branch, fork.scene.heard.prefix(length))
    fork.mine()
    fork.mine()
    assert fork.claims == [3, 3]


def test_a_claim_is_answered_on_a_branch_that_is_far_behind(fork):
    scene, (_, behind) = fork.scene, fork.nodes
    fork.claim(0, scene.heard)
    fork.mine()
    scene.mine(WINDOW + 1)
    assert scene.node.app.ended
    fork.claim(1, scene.heard.prefix(2))
    behind.drop_until(0)
    for _ in range(2):
        behind.mine(behind.ledger.height + 1)
        scene.look()
    assert behind.app.claim.final_seq == 3


def test_the_proof_is_saved_and_nothing_more_is_staked_even_after_a_restart(fork):
    scene, wallet = fork.scene, fork.scene.wallet
    staking = partial(join, app_id=scene.node.bait.id)
    fork.claim(1, scene.heard)
    fork.mine()
    saved = WalletStore(wallet.disk).pinned_chain().conflict
    sealers = Validators.of_genesis(scene.node.genesis)
    assert in_conflict(*saved) and all(sealers.have_sealed(one.hash, one.seal) for one in saved)
    assert outcome(scene, staking) == "conflicting_seals"
    wallet.stop()
    wallet.named.pop()
    scene.mine()
    assert (outcome(scene, staking), alerts(scene)) == ("conflicting_seals", {"conflicting_seals"})


def test_two_nodes_of_one_chain_are_no_conflict(fork):
    fork.mine()
    assert alerts(fork.scene) == set()


@pytest.mark.parametrize("branch", [0, 1])
def test_a_tower_answers_on_whichever_branch_has_the_claim(stage, branch):
    scene = stage(tower=True)
    scene.play("a1 b2 c3")
    fork, tower = Fork(scene), scene.tower
    scene.wallet.leave()
    tower.process.stop()
    tower.process = None
    tower.add_node("http://other", fork.nodes[1])
    fork.claim(branch, scene.heard.prefix(2))
    for _ in range(2):
        fork.mine()
        tower.look()
    assert fork.claims[branch] == 3
