"""One click module for each command. Slow imports are deferred until a command runs."""
