"""Hidden causal factors, from sequences in which they were intervened on."""
