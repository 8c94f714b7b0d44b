"""From one logical statement to its syntax node."""
