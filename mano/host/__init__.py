"""`mano host`: a play-money chain on this machine, whose servers are child processes."""
