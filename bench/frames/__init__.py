"""Records and frames, against scikit-learn."""
