"""Scores of parents, and the search over causal orders that they guide."""
