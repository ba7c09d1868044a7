"""nginx, with TLS."""

import shutil
import socket
import ssl
import subprocess
from contextlib import contextmanager

from tests.conftest import lacking
from tests.kit.programs import Process, until

MAIN = """
daemon off;
worker_processes 2;
pid nginx.pid;
error_log stderr;
events {}
http {
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    include site.conf;
}
"""
UNDER_A_PREFIX = """
server {{
    listen 127.0.0.1:{port} ssl;
    ssl_certificate {folder}/relay.crt;
    ssl_certificate_key {folder}/relay.key;
    location {prefix}/ {{
        proxy_pass {upstream}/;
        proxy_http_version 1.1;
        proxy_set_header Host $http_host;
        proxy_set_header Upgrade $http_upgrade;
        proxy_set_header Connection $http_connection;
    }}
    location / {{ return 404; }}
}}
"""


def program(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    return found or lacking(f"{name} is not installed: apt-get install {name}")


def make_certificate(folder):
    """A certificate for loopback, and a context that trusts it and no other."""
    request = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=relay"
    request += " -addext subjectAltName=IP:127.0.0.1 -keyout relay.key -out relay.crt"
    subprocess.run(
        [program("openssl"), *request.split()], cwd=folder, check=True, capture_output=True
    )
    return ssl.create_default_context(cafile=folder / "relay.crt")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as reserved:
        return reserved.getsockname()[1]


@contextmanager
def running_nginx(folder, site):
    (folder / "site.conf").write_text(site)
    (folder / "nginx.conf").write_text(MAIN)
    options = "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"
    server = Process(folder / "nginx.log", program("nginx"), *options)
    try:
        until(lambda: (folder / "nginx.pid").exists() or server.popen.poll() is not None, "nginx")
        assert server.popen.poll() is None, server.output
        yield
    finally:
        server.stop()  # A kill would leave its workers running.


@contextmanager
def tls_proxy(folder, upstream, prefix, port=None):
    """Gives the URL under which it shows `upstream`. Its certificate signs itself."""
    port = port or free_port()
    make_certificate(folder)
    site = UNDER_A_PREFIX.format(port=port, folder=folder, prefix=prefix, upstream=upstream)
    with running_nginx(folder, site):
        yield f"https://127.0.0.1:{port}{prefix}"
