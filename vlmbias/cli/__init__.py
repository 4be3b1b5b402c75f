"""The `vlmbias` command."""
