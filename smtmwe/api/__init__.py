"""The implementation of each command. The module `functions` collects the public API."""
