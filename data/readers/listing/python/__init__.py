"""The part of Python that people define networks in, interpreted from its syntax tree.

Pasted text is never compiled or run. It can reach only the values in `values.py`, plain numbers, strings and
containers, and the functions listed here, and every step that it takes is counted.
"""
