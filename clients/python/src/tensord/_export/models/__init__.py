"""What the converters of models share. Each library's converters are a folder of `_export/predictors`."""
