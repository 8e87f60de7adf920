"""What is built in: drawings, kernels, preset networks and photos."""
