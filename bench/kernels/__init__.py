"""The kernels alone, on one thread, against NumPy, PyTorch, ONNX Runtime and memcpy."""
