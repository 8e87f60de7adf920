"""Frames as HoloViews elements."""
