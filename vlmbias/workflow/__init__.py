"""What the commands do, from options to a verdict on disk."""
