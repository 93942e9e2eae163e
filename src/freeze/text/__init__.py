"""What every reader of users' files shares: bytes as text, and text as JSON values."""
