"""Pages in the system's Chromium. A test that leaves an error in a console fails.

The pages' content policy forbids `eval`, which `wait_for_function` needs: wait with `expect`.
"""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.conftest import lacking
from tests.kit.network import steady_network

DESKTOP, PHONE = {"width": 1200, "height": 900}, {"width": 375, "height": 740}
SMALL_PHONE = {"width": 360, "height": 640}
FAR = "far.test"
"""A name for this machine that a page cannot know for one."""
_OPTIONS = "--no-proxy-server", f"--host-resolver-rules=MAP {FAR} 127.0.0.1"
_PROGRAMS = "chromium", "chromium-browser", "google-chrome"
_PATIENCE_MS = 60_000

expect.set_options(timeout=_PATIENCE_MS)


class Browser:
    def __init__(self, chromium):
        self._chromium = chromium
        self.errors = []

    async def open(self, url, viewport=DESKTOP, theme="light", expected=(), touch=False):
        """A page with storage of its own. Errors that contain any `expected` text are let pass."""
        context = await self._chromium.new_context(
            viewport=viewport,
            color_scheme=theme,
            reduced_motion="reduce",
            ignore_https_errors=True,
            has_touch=touch,
        )
        context.set_default_timeout(_PATIENCE_MS)
        return await self.tab(context, url, expected)

    async def tab(self, context, url, expected=()):
        """One more page on the same storage."""
        page = await context.new_page()

        def note(error):
            if not any(text in error for text in expected):
                self.errors.append(error)

        def logged(message):
            if message.type in ("error", "warning"):
                note(f"{message.text} ({message.location['url']})")

        page.on("console", logged)
        page.on("pageerror", lambda error: note(error.stack or error.message))
        await page.goto(url)
        return page


@asynccontextmanager
async def browsing():
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        lacking("Chromium is not on PATH")
    with steady_network():
        async with async_playwright() as playwright:
            chromium = await playwright.chromium.launch(
                executable_path=Path(__file__).with_name("chromium.sh"),
                args=_OPTIONS,
                env={**os.environ, "CHROMIUM": program},
            )
            browser = Browser(chromium)
            try:
                yield browser
            finally:
                await chromium.close()
                # Also when the test has failed, since this is the likelier cause.
                assert not browser.errors, "\n".join(browser.errors)


async def fits(page):
    """Whether the page needs no scrolling sideways."""
    return await page.evaluate("document.documentElement.scrollWidth <= innerWidth")


_CHIMES = """() => {
  self.chimes = [];
  document.hasFocus = () => false;
  const start = OscillatorNode.prototype.start;
  OscillatorNode.prototype.start = function () {
    chimes.push(`sound ${this.context.state}`);
    start.call(this);
  };
  const show = ServiceWorkerRegistration.prototype.showNotification;
  ServiceWorkerRegistration.prototype.showNotification = async function (title, options) {
    await show.call(this, title, options);
    chimes.push(options.body);
  };
  self.Notification = new Proxy(Notification, {
    construct() {
      throw new TypeError("Illegal constructor");
    },
  });
}"""
_TAKE = """async (least) => {
  while (chimes.length < least) await new Promise((later) => setTimeout(later, 20));
  return chimes.splice(0);
}"""


async def listen_for_chimes(page):
    """As behind another tab, on Android. Gives a way to take at `least` so many of its chimes."""
    await page.context.grant_permissions(["notifications"])
    await page.evaluate(_CHIMES)
    return lambda least=0: page.evaluate(_TAKE, least)


async def why_not_installable(page):
    """By Chromium's own checks, but for its profile here being a private one."""
    tools = await page.context.new_cdp_session(page)
    manifest = await tools.send("Page.getAppManifest")
    assert page.url.startswith(manifest["manifest"]["startUrl"] + "#") and manifest["data"]
    found = (await tools.send("Page.getInstallabilityErrors"))["installabilityErrors"]
    return [one for one in manifest["errors"] + found if one.get("errorId") != "in-incognito"]
