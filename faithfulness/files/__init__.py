"""Users' files: bytes in, domain types out, and back. docs/files.md states the rules."""
