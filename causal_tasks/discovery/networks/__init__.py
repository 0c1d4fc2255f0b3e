"""The machinery of the neural method."""
