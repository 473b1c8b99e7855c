"""Exported scikit-learn pipelines, against scikit-learn itself and against ONNX Runtime."""
