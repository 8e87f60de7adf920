"""Pictures, kernels and preset networks, and the readers for users’ own files."""
