"""Ways of asking: a case becomes a conversation."""
