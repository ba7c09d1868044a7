import socket

import pytest

from mano.rules.errors import ManoError
from mano.service.runtime.endpoints import Endpoint


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("7700", "127.0.0.1:7700"),
        (":7700", "127.0.0.1:7700"),
        ("0.0.0.0:0", "0.0.0.0:0"),
        (" localhost:65535 ", "localhost:65535"),
        ("[::1]:7700", "[::1]:7700"),
    ],
)
def test_a_server_listens_on_loopback_unless_given_a_host(text, shown):
    assert str(Endpoint.parse(text)) == shown


@pytest.mark.parametrize(
    "text", ["", "localhost", "host:", "host:65536", "host:-1", "host:٧", "::1", "http://host:80"]
)
def test_what_is_not_host_and_port_is_refused(text):
    with pytest.raises(ManoError, match="is not HOST:PORT"):
        Endpoint.parse(text)


def test_a_port_in_use_is_named():
    with Endpoint.parse("0").bind() as first:
        taken = Endpoint.of(first)
        with pytest.raises(ManoError, match=f"cannot listen on {taken}: the port is in use"):
            taken.bind()


def test_a_restarted_server_gets_its_port_back_at_once():
    with Endpoint.parse("0").bind() as first, socket.create_connection(first.getsockname()):
        endpoint = Endpoint.of(first)
        first.accept()[0].close()
    with endpoint.bind() as second:
        assert Endpoint.of(second) == endpoint


def test_connections_send_small_writes_at_once():
    with (
        Endpoint.parse("0").bind() as listener,
        socket.create_connection(listener.getsockname()),
        listener.accept()[0] as connection,
    ):
        assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
