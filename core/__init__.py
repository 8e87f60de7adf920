"""The maths, in NumPy alone: windows, layers, networks, fields and shifts."""
