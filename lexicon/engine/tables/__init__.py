"""Builders of the lookup tables. Each module has `build()` and is imported only when `cache.load_tables` misses."""
