"""What the shape of a noise shows: non-Gaussianity and dependence."""
