"""What a snapshot holds, read and written."""
