"""The speed table that `python -m benchmarks` prints."""
