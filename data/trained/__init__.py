"""Models with weights, and the sweeps that measure them."""
