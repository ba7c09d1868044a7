"""The wallet's commands. `mano.cli` lists them."""
