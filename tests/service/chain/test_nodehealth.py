from mano.channel.replies import NodeInfo
from mano.rules import ManoError
from mano.service.chain.nodehealth import NodeHealth


def at(height, block_time=15.0):
    return NodeInfo(height, bytes(32), 1, block_time, 0, False, None, 1)


def kinds(health, now):
    return [(alert.kind, alert.stage) for alert in health.alerts(now)]


def test_a_node_that_makes_no_blocks_is_stuck_after_eight_and_is_told_of_again_later():
    health = NodeHealth()
    for now in 0, 100:
        health.answered(at(5), now)
    assert [kinds(health, now) for now in (119, 120, 900)] == [
        [],
        [("node_stuck", 0)],
        [("node_stuck", 1)],
    ]
    health.answered(at(6), 900)
    assert kinds(health, 901) == []


def test_a_chain_that_is_mined_by_hand_is_never_stuck():
    health = NodeHealth()
    health.answered(at(5, block_time=0), 0)
    assert kinds(health, 10_000) == []


def test_a_restart_is_waited_for_and_another_chain_is_not():
    health = NodeHealth()
    health.answered(at(5), 0)
    health.failed(ManoError("down", "node_unreachable"), 10)
    assert (kinds(health, 129), kinds(health, 130)) == ([], [("node_unreachable", 0)])
    health.failed(ManoError("other", "wrong_chain"), 11)
    assert kinds(health, 11) == [("wrong_chain", 0)]
