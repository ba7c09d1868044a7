from mano.service.cli.commands import run_command
from mano.tower.cli import tower

run_command(tower)
