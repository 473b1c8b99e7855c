"""The converters of models, in a folder for each library. `models.registry` imports the folder that it needs."""
