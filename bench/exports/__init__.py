"""Exported scikit-learn preprocessing, against scikit-learn itself and against ONNX Runtime."""
