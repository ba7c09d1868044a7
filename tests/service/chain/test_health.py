import pytest

from mano.channel.state import unsealed_header
from mano.channel.trust import BadProof
from mano.rules import ManoError
from mano.service.chain.health import Health


def shown(height, date=0, seen=0, now=0, health=None):
    health = health or Health("http://node")
    health.showed(unsealed_header(3, height, date, b"", b""), seen, now)
    return health


def kinds(health, now, date=None, block_time=15, patient=True):
    alerts = health.alerts(block_time, now, now if date is None else date, patient)
    return [(alert.kind, alert.stage) for alert in alerts]


def test_a_node_that_makes_no_blocks_is_stuck_after_eight_and_is_told_of_again_later():
    health = shown(5, now=100, health=shown(5))
    stuck = [kinds(health, now) for now in (119, 120, 900)]
    assert stuck == [[], [("node_stuck", 0)], [("node_stuck", 1)]]
    assert kinds(shown(6, 900, now=900, health=health), 901) == []


def test_old_blocks_that_come_at_the_chains_pace_are_stale_and_the_clock_may_be_to_blame():
    health = shown(5, date=1000)
    assert health.stale(15, 0, 1119) is None
    assert "unless this machine's clock is wrong" in str(health.stale(15, 0, 1120))


@pytest.mark.parametrize("date", [0, -(10**6)], ids=["right clock", "slow clock"])
def test_a_block_that_is_dated_ahead_hides_no_halt(date):
    stale = shown(5, date=10**6).stale(15, 120, date)
    assert stale.reason == "node_stuck" and "clock" not in str(stale)


def test_blocks_that_are_dated_ahead_are_an_alert_since_a_node_could_lag_by_as_much():
    assert kinds(shown(5, date=119), 0) == []
    assert kinds(shown(5, date=120), 0) == [("dated_ahead", 0)]
    assert shown(5, date=120).stale(15, 0, 0) is None


def test_a_chain_that_is_mined_by_hand_is_never_stuck():
    assert kinds(shown(5), 10_000, block_time=0) == []


def test_a_node_is_behind_once_it_trails_a_sealed_block_by_more_than_two():
    assert shown(5, seen=7).stale(0, 0, 0) is None
    behind = shown(5, seen=8)
    assert kinds(behind, 0, patient=False) == [("node_behind", 0)] and kinds(behind, 119) == []
    assert kinds(shown(6, 119, seen=20, now=119, health=behind), 120) == [("node_behind", 0)]


def test_a_restart_is_waited_for_and_another_chain_is_not():
    health = shown(5)
    health.judge(ManoError("down", "node_unreachable"), 10)
    assert (kinds(health, 119), kinds(health, 120)) == ([], [("node_unreachable", 0)])
    health.judge(ManoError("other", "wrong_chain"), 11)
    assert kinds(health, 11) == [("wrong_chain", 0)]


def test_a_lie_is_an_alert_at_once_and_stays_one():
    health = shown(5)
    for error in BadProof("it lies"), None:
        health.judge(error, 0)
        assert kinds(health, 0) == [("bad_proof", 0)]
