"""A player's own copy of the page, in Firefox and WebKit, with somebody else's node."""

import asyncio
import json
import re
import shutil
import socket
from contextlib import AsyncExitStack, asynccontextmanager
from itertools import count

import aiohttp
import pytest
from websockets.asyncio.client import connect

from tests.conftest import lacking
from tests.kit.programs import Process, run, until
from tests.kit.proxy import free_port
from tests.kit.world import ZBC
from tests.wallet.pages.standalone.host import serving

PLAY_SECONDS = 150
PLAY = """(async () => {
  const button = (name) =>
    [...document.querySelectorAll("button")].find((one) => one.textContent.startsWith(name));
  const headline = () => document.querySelector(".standing h2")?.textContent ?? "";
  let words = [];
  while (!/^(You won|You lost|A draw)/.test(headline())) {
    const move = headline() === "Your move" && document.querySelector("[data-move]");
    if (button("I have written"))
      words = [...document.querySelectorAll(".words li")].map((one) => one.textContent);
    if (button("Check them"))
      for (const input of document.querySelectorAll("input")) input.value = words[input.name];
    const next = button("I have written") || button("Check them");
    (next || button("Stake ") || move || undefined)?.click();
    if (document.title.startsWith("Stopped")) return document.body.innerText;
    await new Promise((resolve) => setTimeout(resolve, 250));
  }
  return `${isSecureContext} ${headline()}`;
})()"""


@asynccontextmanager
async def firefox(folder):
    """Gives a function that plays at a link, over WebDriver BiDi."""
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        lacking("Firefox is not on PATH")
    options = "--headless", "--no-remote", "--remote-debugging-port", 0, "--profile", folder
    with Process(folder / "firefox.log", program, *options) as process:
        line = await asyncio.to_thread(process.wait_for, "WebDriver BiDi listening")
        async with connect(f"{line.split()[-1]}/session", proxy=None, open_timeout=60) as bidi:
            numbers = count()

            async def command(method, **params):
                await bidi.send(
                    json.dumps({"id": next(numbers), "method": method, "params": params})
                )
                reply = json.loads(await bidi.recv())
                assert reply["type"] == "success", reply
                return reply["result"]

            async def play(link):
                tab = (await command("browsingContext.create", type="tab"))["context"]
                await command("browsingContext.navigate", context=tab, url=link, wait="complete")
                played = await command(
                    "script.evaluate", expression=PLAY, target={"context": tab}, awaitPromise=True
                )
                return played["result"]["value"]

            await command("session.new", capabilities={})
            yield play
            await command("browser.close")


@asynccontextmanager
async def webkit(folder):
    """The same over classic WebDriver. WebKitGTK has no headless mode, so it gets a display."""
    driver, xvfb = shutil.which("WebKitWebDriver"), shutil.which("Xvfb")
    if not (driver and xvfb):
        lacking("WebKitWebDriver or Xvfb is not on PATH")
    async with AsyncExitStack() as stack:
        screen = stack.enter_context(Process(folder / "xvfb.log", xvfb, "-displayfd", 1))
        display = until(lambda: re.search(r"(?m)^\d+$", screen.output), "a display")[0]
        stack.callback(screen.stop)
        port, env = free_port(), {"DISPLAY": f":{display}", "HOME": str(folder), "no_proxy": "*"}
        stack.enter_context(Process(folder / "webkit.log", driver, f"--port={port}", env=env))
        until(lambda: listens(port), "the driver")

        async def command(path, method="POST", **body):
            url = f"http://127.0.0.1:{port}/session{path}"
            async with aiohttp.request(method, url, json=body) as reply:
                assert reply.ok, await reply.text()
                return (await reply.json())["value"]

        async def play(link):
            await command(f"/{session}/url", url=link)
            return await command(f"/{session}/execute/sync", script=f"return {PLAY}", args=[])

        patient = {"alwaysMatch": {"timeouts": {"script": 1000 * PLAY_SECONDS}}}
        session = (await command("", capabilities=patient))["sessionId"]
        stack.push_async_callback(command, f"/{session}", "DELETE")
        yield play


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.parametrize("other_browser", [firefox, webkit])
async def test_an_exported_copy_plays_a_game_to_its_payout(host, tmp_path, other_browser):
    assert run("mano", "page", tmp_path / "www" / "mine").returncode == 0
    with serving(tmp_path / "www", host.outside) as origin:
        offer = host.player().start("offer", "tic-tac-toe", "--stake", "1", "--yes", "--bot")
        async with host.ticking(), other_browser(tmp_path) as play:
            link = (await asyncio.to_thread(offer.wait_for, "/play/#")).strip()
            own = f"{origin}/mine/#{link.partition('#')[2]}"
            async with asyncio.timeout(PLAY_SECONDS):
                assert await play(own) in ("false You lost", "false A draw")
            result = await asyncio.to_thread(host.result, link.rpartition("/")[2])
    assert result["agreed"] and sum(result["pays"]) > 1.9 * ZBC
