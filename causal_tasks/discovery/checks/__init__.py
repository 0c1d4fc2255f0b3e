"""How far to trust a graph: the bootstrap, and signs that an assumption fails."""
