import asyncio

from mano.service.runtime.turns import Turns


async def test_kinds_take_turns_and_within_them_callers():
    turns, order = Turns(1), []

    async def go(name):
        async with turns.held(*name):
            order.append(name)

    async with turns.held("a", "x"):
        tasks = [asyncio.create_task(go(name)) for name in ("ax", "ax", "ax", "ay", "bx", "bx")]
        await asyncio.sleep(0)
    await asyncio.gather(*tasks)
    assert order == ["ax", "bx", "ay", "bx", "ax", "ax"]


async def test_the_loop_goes_round_between_any_two_turns():
    turns, served, rounds = Turns(1), [], 0

    async def go():
        await turns.wait("kind", "caller")
        served.append(rounds)

    crowd = asyncio.gather(*(go() for _ in range(50)))
    while not crowd.done():
        rounds += 1
        await asyncio.sleep(0)
    assert len(set(served)) == 50


async def test_a_turn_is_not_lost_with_one_who_gives_up_before_or_as_it_comes():
    turns = Turns(1)
    async with turns.held("kind", 0):
        early, late, patient = (asyncio.create_task(turns.wait("kind", n)) for n in range(3))
        await asyncio.sleep(0)
        early.cancel()
    late.cancel()
    await asyncio.wait_for(patient, 10)
