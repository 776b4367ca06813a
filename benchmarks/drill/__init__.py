"""Proofs of production use, on real processes: the fault drill, the memory soak and the measure of capacity."""
