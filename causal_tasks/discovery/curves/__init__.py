"""The machinery of CAM and ANM: additive noise on splines."""
