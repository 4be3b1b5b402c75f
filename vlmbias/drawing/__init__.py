"""Built-in pictures: vector scenes whose truths are right by construction."""
