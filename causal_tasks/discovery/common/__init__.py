"""What every method shares: its problem, and the way from a fitted DAG to a result."""
