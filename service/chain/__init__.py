"""The clients of nodes and towers, and following a chain through them."""
