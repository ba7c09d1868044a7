"""The wallet in a terminal: its commands, and the screens on which they show a game."""
