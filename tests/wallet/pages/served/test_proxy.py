"""The wallet's page behind nginx, with TLS and a path prefix."""

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from mano.rules import ManoError
from mano.service.runtime.endpoints import Endpoint
from mano.wallet.pages.access import Access, parse_public_url
from tests.kit.proxy import free_port, tls_proxy
from tests.wallet.pages.served.ui import look, play, says


async def test_a_move_is_made_and_answered_through_the_proxy(table, browser, tmp_path):
    game_id, opener, other = table
    inner = f"127.0.0.1:{free_port()}"
    with tls_proxy(tmp_path, f"http://{inner}", "/my/wallet") as url:
        ui = opener.start("ui", "--no-open", "--listen", inner, "--public-url", url)
        link = ui.wait_for(" listening on ").split()[-1]
        assert link.startswith(f"{url}/#/?token=")
        page = await browser.open(link)
        await page.locator(f'a[data-key="{game_id}"]').click()
        await play(page, "b2")
        await says(page, "Opponent's move")
        other.move(game_id, "a1")
        await says(page, "Your move")
        await page.reload()
        await says(page, "Your move")
        await look(page, "behind-a-proxy")
        await page.close()
    assert opener.transcript(game_id).seq == 2


@pytest.mark.parametrize(
    ("host", "origin", "refusal"),
    [
        ("wallet.example", "https://wallet.example", None),
        ("127.0.0.1:7703", "https://wallet.example", None),
        ("127.0.0.1:7703", "http://127.0.0.1:7703", None),
        ("wallet.example", "http://wallet.example", "wrong_origin"),
        ("wallet.example", "https://wallet.example:8443", "wrong_origin"),
        ("other.example", "https://wallet.example", "wrong_host"),
    ],
)
async def test_a_public_url_lets_in_its_own_origin_and_no_other(host, origin, refusal):
    async def page(request):
        return web.Response()

    access = Access(Endpoint.parse("7703"), parse_public_url("https://Wallet.example:443/mine/"))
    request = make_mocked_request("GET", "/", {"Host": host, "Origin": origin})
    if refusal is None:
        assert (await access.guard(request, page)).status == 200
        return
    with pytest.raises(ManoError) as refused:
        await access.guard(request, page)
    assert refused.value.reason == refusal


def test_the_token_is_not_sent_in_the_clear():
    with pytest.raises(ManoError, match="must be https"):
        parse_public_url("http://wallet.example")
