"""The machinery of PC and FCI: separating sets, colliders and marks."""
