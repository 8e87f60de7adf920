"""Following a picture through tensor operations, to find the layers that they make. Listings and ONNX both do this."""
