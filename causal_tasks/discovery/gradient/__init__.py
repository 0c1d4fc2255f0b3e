"""Descent under a smooth acyclicity constraint."""
