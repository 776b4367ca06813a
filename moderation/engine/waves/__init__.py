"""Waves: near-duplicates that one decision can clear."""
