"""Calls to the worker's JavaScript, with plain values on both sides."""

from typing import Any

import browser
from pyodide.ffi import JsException, JsProxy, jsnull, to_js


class Failed(ValueError):
    """The JavaScript threw."""


def call(name: str, *arguments: object) -> Any:
    try:
        return _plain(getattr(browser, name)(*map(to_js, arguments)))
    except JsException as error:
        raise Failed(error.message) from None


async def wait(name: str, *arguments: object) -> Any:
    try:
        return _plain(await call(name, *arguments))
    except JsException as error:
        raise Failed(error.message) from None


def _plain(value: Any) -> Any:
    value = value.to_py() if isinstance(value, JsProxy) else value
    if isinstance(value, list):
        return list(map(_plain, value))
    return bytes(value) if isinstance(value, memoryview) else None if value is jsnull else value
