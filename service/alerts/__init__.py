"""What somebody has to be told, and the ways of telling them."""
