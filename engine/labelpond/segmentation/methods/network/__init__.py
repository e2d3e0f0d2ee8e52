"""A segmentation network that was trained elsewhere, run from its ONNX file."""
