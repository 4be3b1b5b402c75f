"""The suite that models take."""
