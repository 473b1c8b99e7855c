"""The feature operators alone, on one thread, against TensorFlow's."""
