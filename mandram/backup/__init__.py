"""Backups: `saving` writes one, and `restoring` brings it back."""
