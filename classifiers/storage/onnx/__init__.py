"""A model as an ONNX file, which runs without this package."""
