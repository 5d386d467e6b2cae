"""Which lines and documents are worth keeping."""
