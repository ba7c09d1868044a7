"""What the programs that mano starts are told."""

import os

NTFY_TOKEN = "MANO_NTFY_TOKEN"
SECRETS = frozenset(
    {"MANO_PASSPHRASE", "MANO_NEW_PASSPHRASE", "MANO_BACKUP_PASSPHRASE", "MANO_NOTIFY", NTFY_TOKEN}
)


def child_environment() -> dict[str, str]:
    """This process's, without its secrets. Every child is given this, or less."""
    return {name: value for name, value in os.environ.items() if name not in SECRETS}
