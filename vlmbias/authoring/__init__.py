"""New photographic cases, from a topic to a pack, with a person reviewing each picture."""
