apiVersion: v1
kind: ConfigMap
metadata:
  name: tensord-pipelines
  labels: {app.kubernetes.io/name: tensord}
# A key cannot hold a slash, so a constant's file sits beside its pipeline.
data:
  genres.json: |
    {
      "format": 1,
      "description": "A user's genres to padded ids.",
      "inputs": {"genres": {"dtype": "string", "ragged": true, "shape": [-1, -1], "default": []}},
      "constants": {"vocabulary": {"file": "genres.txt"}},
      "steps": [
        {"op": "Lookup", "inputs": ["genres", "vocabulary"], "args": {"mask_value": ""}, "outputs": ["ids"]},
        {"op": "SequencePad", "inputs": ["ids"], "args": {"max_length": 3, "padding": "post"}, "outputs": ["genre_ids"]}
      ],
      "outputs": ["genre_ids"],
      "example": {"records": [{"genres": ["Comedy", "Drama"]}, {"genres": ["Action"]}]}
    }
  genres.txt: |
    Action
    Comedy
    Drama
