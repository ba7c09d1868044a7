"""Rule 4: when what the wallet knows of the chain is too little to spend on."""

from mano.rules.errors import ManoError


def spending_obstacle(
    *,
    is_stake: bool,
    proved: bool,
    play_money: bool,
    stale: ManoError | None,
    dated_ahead: ManoError | None,
    conflict: ManoError | None,
) -> ManoError | None:
    """None of these keeps a wallet from defending or finishing a game that has its stake."""
    if is_stake and conflict:
        return ManoError(f"nothing more is staked here, since {conflict}", conflict.reason)
    if is_stake and not (proved or play_money):
        return ManoError(
            "nothing can be proved on this chain yet, so only play money is staked: its operator "
            "can run `mano-node upgrade`",
            "needs_upgrade",
        )
    return stale or (dated_ahead if is_stake else None)
