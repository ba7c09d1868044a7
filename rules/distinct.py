"""The check, as a registry is imported, that none of its entries hides another."""

from collections.abc import Iterable


def require_distinct(what: str, keys: Iterable[object]) -> None:
    listed = list(keys)
    if twice := [key for key in listed if listed.count(key) > 1]:
        raise ValueError(f"the {what} {twice[0]!r} is registered twice")
