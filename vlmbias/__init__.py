"""A pytest regression suite for vision-language models that recall in place of looking.

PYTEST_DONT_REWRITE: `vlmbias run` has imported this package before pytest loads it as a plugin.
"""

__version__ = "0.1.0"
