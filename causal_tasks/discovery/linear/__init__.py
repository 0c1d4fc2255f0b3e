"""Linear models: regression, DirectLiNGAM's order, and lags."""
