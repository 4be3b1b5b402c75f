"""The suite that models take."""

from pathlib import Path

SUITE = Path(__file__).parent
