"""A pytest regression suite for vision-language models that recall in place of looking."""

__version__ = "0.1.0"
