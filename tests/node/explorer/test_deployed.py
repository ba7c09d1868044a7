"""The explorer where operators put it: on a follower, on an etcd standby, and behind a proxy."""

import shutil
import signal

import pytest
import pytest_asyncio
from playwright.async_api import expect

from mano.channel.apps import short_id
from mano.service.chain.client import Refused
from tests.kit import proxy
from tests.kit.browsing import PHONE, browsing
from tests.kit.proxy import UNDER_A_PREFIX, tls_proxy
from tests.node.explorer.test_page import search
from tests.node.kit import CREATOR, JOINER, OPENER_WINS, offer, settlement
from tests.node.live import new_chain, running_node
from tests.node.processes import eventually, watched
from tests.node.roles.cluster.etcd import etcd_cluster

pytestmark = pytest.mark.asyncio(loop_scope="module")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    async with browsing() as browser:
        yield browser


async def finds_a_refusal(node, page):
    forged = node.sign(JOINER, offer(stake=2**60))
    with pytest.raises(Refused):
        await node.submit(forged)
    await search(page, forged.hash.hex())
    await expect(page.locator("main")).to_contain_text("It was refused, and cost nothing.")
    await expect(page.locator("main")).to_contain_text(str(JOINER.account)[:12])


async def test_a_follower_asks_its_producer_and_says_when_it_is_cut_off_or_paused(
    browser, tmp_path
):
    async with (
        watched(new_chain(tmp_path / "producer")) as producer,
        watched(tmp_path / "follower", "--follow", producer.url) as follower,
    ):
        app = await follower.start()
        page = await browser.open(follower.url, PHONE, expected=["404"])
        await finds_a_refusal(producer, page)
        waiting = await producer.send(CREATOR, settlement(app, OPENER_WINS[:2]))
        await search(page, waiting.hash.hex())
        await expect(page.locator("main")).to_contain_text("Waiting for a block")
        await producer.mine()
        await page.get_by_role("link", name=short_id(app.id)).click()
        await expect(countdown := page.get_by_text("in 240 blocks")).to_be_visible()

        follower.process.popen.send_signal(signal.SIGSTOP)
        await expect(page.get_by_text("The node is not answering")).to_be_in_viewport()
        producer.process.kill()
        follower.process.popen.send_signal(signal.SIGCONT)
        await page.get_by_role("heading", name="Transactions").scroll_into_view_if_needed()
        await expect(page.get_by_text("behind or stopped: cannot reach")).to_be_in_viewport()
        await expect(countdown).to_be_hidden()
        await page.context.close()


async def test_a_standby_shows_the_chain_and_goes_on_when_it_takes_over(browser, tmp_path):
    first = new_chain(tmp_path / "first")
    second = shutil.copytree(first, tmp_path / "second")
    with etcd_cluster(tmp_path, 1) as [etcd]:
        async with watched(first, "--etcd", etcd.url) as active:
            await eventually(lambda: active.gauge("producing"), "a producer")
            async with watched(second, "--etcd", etcd.url) as standby:
                await standby.healthy()
                page = await browser.open(standby.url, expected=["404"])
                await finds_a_refusal(active, page)
                waiting = await active.send(CREATOR, offer())
                await search(page, waiting.hash.hex())
                await expect(page.locator("main")).to_contain_text("Waiting for a block")
                await standby.reach(await active.mine())
                await page.get_by_role("link", name=short_id(waiting.id)).click()
                active.process.stop()
                await eventually(lambda: standby.gauge("producing"), "the standby's turn")
                await standby.apply(JOINER, (await standby.app(waiting.id)).join())
                await expect(page.locator("main .notice")).to_contain_text("Joined.")
                await expect(page.locator("#trouble")).to_be_hidden()
                await page.context.close()


@pytest.mark.parametrize("is_fed", [True, False])
async def test_behind_tls_and_a_prefix_it_follows_the_feed_or_polls(
    browser, tmp_path, monkeypatch, is_fed
):
    if not is_fed:
        monkeypatch.setattr(proxy, "UNDER_A_PREFIX", UNDER_A_PREFIX.replace("$http_upgrade", '""'))
    async with running_node(new_chain(tmp_path / "node")) as api:
        app, asked = await api.start(), []
        with tls_proxy(tmp_path, api.url, "/chain") as url:
            page = await browser.open(f"{url}/", expected=[] if is_fed else ["426"])
            page.on("request", lambda request: asked.append(request.url))
            await page.get_by_role("link", name=short_id(app.id)).click()
            await api.apply(CREATOR, settlement(app, OPENER_WINS))
            await expect(page.get_by_role("gridcell", name="empty")).to_have_count(4)
            await api.mine()
            await expect(page.locator("main .notice")).to_contain_text("in 239 blocks")
            await page.context.close()
    assert all(one.startswith(f"{url}/") for one in asked)
    assert any("node?after" in one for one in asked) != is_fed
