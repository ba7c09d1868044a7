import pytest

from mano.service.runtime import allowance
from mano.service.runtime.allowance import Allowance, Allowances, Rate


@pytest.fixture
def clock(monkeypatch):
    now = [0]
    monkeypatch.setattr(allowance.time, "monotonic", lambda: now[0])
    return now


def test_an_allowance_refills_with_time_up_to_its_burst(clock):
    own, granted = Allowance(Rate(3, 1)), []
    for clock[0] in (0, 2, 100):
        granted.append(sum(own.spend() for _ in range(10)))
    assert granted == [3, 2, 3]


def test_a_charge_past_the_burst_is_paid_off_in_full(clock):
    own = Allowance(Rate(4, 2))
    own.charge(10)
    assert own.clear_at == 5
    assert [(own.debt, own.is_spent) for clock[0] in (3, 4, 9)] == [
        (4, True),
        (2, False),
        (0, False),
    ]


def test_one_who_never_owed_is_clear_before_one_who_has_paid(clock):
    each = Allowances(Rate(4, 2))
    each.charge("paid", 1)
    clock[0] = 100
    assert each["new"].clear_at < each["paid"].clear_at


def test_only_charges_push_a_debtor_out(clock, monkeypatch):
    monkeypatch.setattr(allowance, "REMEMBERED_DEBTORS", 2)
    each = Allowances(Rate(4, 2))
    each.charge("first", 3)
    each.charge("first", 3)
    assert [each[name].debt for name in ("a", "b", "c", "first")] == [0, 0, 0, 6]
    each.charge("a", 1)
    each.charge("b", 1)
    assert each["first"].debt == 0
