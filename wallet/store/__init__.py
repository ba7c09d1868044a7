"""What a wallet keeps: the key, the settings and the database."""
