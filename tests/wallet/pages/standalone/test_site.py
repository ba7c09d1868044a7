import json
import re
import urllib.error

import pytest

from mano.wallet.pages.standalone.assets import RECIPE
from tests.kit.programs import BIN, Process, run
from tests.kit.world import call
from tests.wallet.pages.standalone.host import Host


def test_every_package_is_pinned_by_its_hash_and_by_no_address():
    packages = json.loads((RECIPE / "package-lock.json").read_text())["packages"]
    assert packages.pop("")["dependencies"] and packages
    assert all(one["integrity"] and "resolved" not in one for one in packages.values())


def test_the_page_has_every_stylesheet_of_mano_ui():
    ours, theirs = (
        set(
            re.findall(
                r"\w+/\w+\.css", (RECIPE.parents[1] / face / "static/index.html").read_text()
            )
        )
        for face in ("standalone", ".")
    )
    assert ours > theirs


def test_without_npm_a_host_says_how_and_serves_all_else(tmp_path):
    bare = {"PATH": str(BIN), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    serve = "host", "--data", tmp_path, "--listen", "127.0.0.1:0", "--json"
    with Process(tmp_path / "host.log", "mano", *serve, env=bare) as host:
        ready = json.loads(host.wait_for('"invitation"'))
        assert "install Node.js" in host.output and ready["link"] is None
        tower = call(f"{ready['node']}/api/v1/node/info")["tower"]
        assert tower == f"{ready['node']}/tower" and call(f"{tower}/v1/challenge")["challenge"]
        for hidden in "metrics", "v1/%2e%2e/metrics":
            with pytest.raises(urllib.error.HTTPError, match="404"):
                call(f"{tower}/{hidden}")


def test_the_page_is_not_written_among_other_files(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    assert "holds other files" in run("mano", "page", tmp_path).stderr
    assert (tmp_path / "index.html").read_text() == "mine"


def test_a_host_that_is_stopped_warns_of_its_games(tmp_path):
    with Host(tmp_path) as host:
        host.game(host.player(), host.player())
        assert host.process.stop() == 0
        assert "Stopping with 1 game in progress" in host.process.output
