"""Reply to answer to outcome: pure functions."""
