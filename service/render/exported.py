"""Serving an exported page."""

from pathlib import Path

from aiohttp import web

from mano.service.render.files import CONTENT_TYPES, SAFE_HEADERS

PATH = "/play/"
_TYPES = {**CONTENT_TYPES, ".mjs": "text/javascript", ".wasm": "application/wasm"}
# The document carries a stricter policy of its own. This one is for the worker, which dials the
# node that the link names, and that node's relay and tower.
_POLICY = "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; connect-src * ws: wss:"
_HEADERS = {
    **SAFE_HEADERS,
    "Content-Security-Policy": f"{_POLICY}; frame-ancestors 'none'",
    "Cache-Control": "no-cache",
}


def add_page(app: web.Application, folder: Path) -> None:
    """Serve it under `PATH`. The files are listed now, so no request ever names a path on disk."""
    paths = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}

    async def serve(request: web.Request) -> web.FileResponse:
        if (path := paths.get(request.match_info["name"] or "index.html")) is None:
            raise web.HTTPNotFound
        kind = _TYPES.get(path.suffix, "application/octet-stream")
        return web.FileResponse(path, headers={**_HEADERS, "Content-Type": kind})

    app.router.add_get(PATH + "{name:.*}", serve)
