"""Official, built-in and users' cases, all read into one kind of case."""
