"""Readers of what users bring: pictures, tables, listings and ONNX models."""
