from hypothesis import given
from hypothesis import strategies as st

from mano.tower.rations import BURST, BURST_SECONDS, DAILY, DAY_SECONDS, Rank, Rations


def greedy(rations, accounts, rank):
    """How many they get by asking every 30 seconds for all of a day but its last ten minutes."""
    times = range(0, DAY_SECONDS - 600, 30)
    return sum(rations.take(account, rank, now) for now in times for account in range(accounts))


def test_the_manuals_figures_hold():
    assert [greedy(Rations(), accounts, Rank.LATE_NEWS) for accounts in (1, 5)] == [28, 98]


def test_ten_greedy_accounts_leave_a_message_for_each_of_fifty_others_at_once():
    greedy(rations := Rations(), 10, Rank.LATE_NEWS)
    assert all(rations.take(f"other {n}", Rank.NEWS, DAY_SECONDS - 1) for n in range(50))


def test_five_accounts_in_one_burst_leave_half_of_it():
    rations = Rations()
    assert sum(rations.take(n % 5, Rank.LATE_NEWS, 0) for n in range(1000)) <= BURST / 2


def test_reminders_to_any_number_of_accounts_leave_half_the_day():
    assert greedy(Rations(), 200, Rank.REMINDER) == DAILY / 2


def test_a_share_comes_back_after_a_day():
    greedy(rations := Rations(), 1, Rank.NEWS)
    assert [rations.take(0, Rank.NEWS, DAY_SECONDS + late) for late in (-1, 0)] == [False, True]


@given(st.lists(st.tuples(st.sampled_from([0, 100, 301, 20_000]), st.sampled_from(Rank))))
def test_no_day_or_burst_passes_ntfys_limit(waves):
    rations, now, sent = Rations(), 0, []
    for wave, (pause, rank) in enumerate(waves):
        now += pause
        sent += [now for n in range(100) if rations.take((wave, n), rank, now)]
        for most, seconds in (DAILY, DAY_SECONDS), (BURST, BURST_SECONDS):
            assert sum(at > now - seconds for at in sent) <= most
