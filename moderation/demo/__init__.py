"""The installation that `start --demo` shows."""
