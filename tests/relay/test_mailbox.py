"""A mailbox and its store, against a plain list."""

import asyncio
import tempfile
from pathlib import Path

from hypothesis import given
from hypothesis import strategies as st

from mano.relay.mailbox import Mailbox
from mano.relay.store import RelayStore
from tests.relay.chain import SIGNERS
from tests.relay.client import run_of

runs = st.tuples(st.integers(-3, 2), st.integers(1, 4))
steps = st.lists(runs | st.sampled_from(["commit", "fail", "restart"]), max_size=25)


async def follow(steps, store):
    await store.add_seats(1, [signer.account for signer in SIGNERS])
    mailbox, taken, saved = Mailbox(1, 0, (await store.seats(1))[0]), [], []
    for version, step in enumerate([*steps, "commit"]):
        match step:
            case "commit":
                change = mailbox.take_change()
                await store.save([change])
                mailbox.saved(change)
                saved = taken
            case "fail":
                mailbox.take_change()
                mailbox.lost()
                taken = saved
            case "restart":
                mailbox, taken = Mailbox(1, 0, (await store.seats(1))[0]), saved
            case (offset, count):
                first_seq = max(len(taken) + offset, 1)
                run = run_of(first_seq, first_seq + count - 1, version)
                fits = first_seq - 1 <= len(taken) < first_seq - 1 + count
                assert mailbox.add(run) == fits
                if fits:
                    kept = max(len(taken), first_seq) - 1
                    taken = taken[:kept] + list(run.receipts[kept + 1 - first_seq :])
        assert (mailbox.length, mailbox.saved_length) == (len(taken), len(saved))
    for since in range(len(saved) + 2):
        assert list(await store.receipts(1, 0, since)) == saved[since:]
    assert await store.receipts(1, 1, 0) == ()


@given(steps)
def test_a_mailbox_only_grows_and_rewrites_only_its_last_receipt(steps):
    async def main(folder):
        store = await RelayStore.open(folder)
        try:
            await follow(steps, store)
        finally:
            await store.close()

    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(Path(folder)))
