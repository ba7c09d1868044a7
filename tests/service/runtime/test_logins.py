import pytest

from mano.service.runtime.logins import BadLogin, OwnNames
from tests.kit.programs import run


def takes(names, name, local):
    try:
        OwnNames("relay", names).check(name, caller_is_local=local)
    except BadLogin:
        return False
    return True


@pytest.mark.parametrize(
    ("given", "taken", "refused"),
    [
        ("Relay.Example", ["relay.example:80", "relay.example:443"], ["relay.example:7701"]),
        ("relay.example:8443", ["relay.example:8443"], ["relay.example:443", "127.0.0.1:8443"]),
        ("wss://relay.example/path", ["relay.example:443"], ["relay.example:80"]),
        ("[::1]:7701", ["::1:7701"], ["::1:7702", "", ":", "7701"]),
        ("0.0.0.0:7701", [], ["203.0.113.9:7701", "relay.example:7701", "127.0.0.1:7702"]),
    ],
)
@pytest.mark.parametrize("local", [False, True])
def test_a_name_stands_for_its_own_host_and_port(given, taken, refused, local):
    assert [name for name in taken + refused if takes([given], name, local)] == taken


@pytest.mark.parametrize("given", [[], ["0.0.0.0:7701"]])
@pytest.mark.parametrize("name", ["127.0.0.1:7701", "localhost:7701", "::1:7701", "0.0.0.0:7701"])
def test_a_name_that_every_machine_has_is_taken_from_this_one_alone(given, name):
    assert takes(given, name, local=True) and not takes(given, name, local=False)


@pytest.mark.parametrize("program", [["mano-relay"], ["mano", "tower"]])
def test_a_server_beyond_loopback_does_not_start_without_a_name(program, tmp_path, no_node):
    done = run(*program, "--data", tmp_path, "--node", no_node, "--listen", "0.0.0.0:0")
    assert done.returncode == 1 and "needs --name" in done.stderr
