"""The listeners that mail servers talk to."""
