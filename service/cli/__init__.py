"""What the command lines share: their frame, their options and their output."""
