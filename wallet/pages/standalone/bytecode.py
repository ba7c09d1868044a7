"""Run once when the page is made, by the same Python that will read the result."""

import io
import py_compile
import sys
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

import mano.wallet.pages.standalone.worker  # noqa: F401

_AT_START = {getattr(module, "__file__", None) or "" for module in sys.modules.values()}
_UNUSED = (
    *("_pyrepl/", "doctest.", "ftplib.", "http/", "imaplib.", "mailbox.", "multiprocessing/"),
    *("optparse.", "pdb.", "pickletools.", "pydoc", "smtplib.", "tarfile.", "unittest/"),
    *("wsgiref/", "xml/dom/", "xml/etree/", "xmlrpc/"),
)
"""Parts of the standard library that are left out, to pay for the bytecode's size."""


def compile_archive(given: Any, packed: bool) -> bytes:
    """Bytecode is larger than source, so only the modules that every start imports become it."""
    buffer, names = io.BytesIO(), {name.split("/", 3)[-1] for name in _AT_START}
    with ZipFile(io.BytesIO(given.to_bytes())) as old, ZipFile(buffer, "w") as new:
        for name in old.namelist():
            data = old.read(name)
            if name in names and name.endswith(".py"):
                name, data = f"{name}c", _compile(name, data)
            if not name.startswith(_UNUSED):
                new.writestr(ZipInfo(name), data, ZIP_DEFLATED if packed else ZIP_STORED, 9)
    return buffer.getvalue()


def _compile(name: str, source: bytes) -> bytes:
    Path("source").write_bytes(source)
    unchecked = py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile("source", "bytecode", name, doraise=True, invalidation_mode=unchecked)
    return Path("bytecode").read_bytes()
