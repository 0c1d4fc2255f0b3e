"""Missing cells: drawing them to propose a graph, and confirming it without them."""
