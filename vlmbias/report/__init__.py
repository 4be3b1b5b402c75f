"""Views of a judged run. None needs pytest to be running."""
