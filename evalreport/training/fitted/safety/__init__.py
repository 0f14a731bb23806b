"""Checks on a skops file, which may come from anyone: it runs no code, and does not lead native code astray."""
