"""The page as files that any web server can serve, from any path."""

import gzip
import json
from collections.abc import Callable
from pathlib import Path

from mano.wallet.pages.standalone.compiled import engine, home_of


def export(folder: Path, say: Callable[[str], None]) -> None:
    """Write the page, each file beside a `.gz` of it. One that is there already keeps its date."""
    for name, data in _files(engine(say)).items():
        path = folder / name
        packed = path.with_name(f"{path.name}.gz")
        if not (path.exists() and packed.exists() and path.read_bytes() == data):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.unlink(missing_ok=True)
            packed.write_bytes(gzip.compress(data, 6, mtime=0))
            path.write_bytes(data)


def _files(engine: Path) -> dict[str, bytes]:
    """The pages of `mano ui`, with ours laid over them, and what the worker loads."""
    served = home_of("mano.wallet") / "pages" / "static"
    layers = (
        ("common", home_of("mano.service") / "render" / "common"),
        ("static", served),
        ("static", Path(__file__).with_name("static")),
    )
    paths = {f"{at}/{path.name}": path for at, folder in layers for path in folder.glob("*.*")}
    paths["static/served.js"] = served / "wallet.js"
    paths["index.html"] = paths.pop("static/index.html")
    page = {name: path.read_bytes() for name, path in paths.items()}
    sizes = {path.name: path.stat().st_size for path in sorted(engine.iterdir())}
    page["engine/sizes.json"] = json.dumps(sizes).encode()
    return page | {f"engine/{name}": (engine / name).read_bytes() for name in sizes}
