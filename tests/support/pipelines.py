"""Pipeline files for tests."""

import json

import numpy as np

from tests.support.program import ROOT

SHIPPED = ROOT / "config/pipelines"


def step(op, inputs, outputs, **args):
    return {"op": op, "inputs": inputs.split(), "args": args, "outputs": outputs.split()}


def write_pipeline(folder, name="p", **members):
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.json").write_text(json.dumps({"format": 1} | members))
    return folder


def write_lookup(folder, vocabulary=b"a\nb\nc\n"):
    """Ids are 0 for an unknown word, else its line number."""
    write_pipeline(
        folder,
        inputs={"word": {"dtype": "string", "shape": [-1]}},
        constants={"words": {"file": "words.txt"}},
        steps=[step("Lookup", "word words", "id")],
        outputs=["id"],
    )
    (folder / "words.txt").write_bytes(vocabulary)
    return folder


def data(reply):
    return {name: tensor["data"] for name, tensor in reply.ok().json()["outputs"].items()}


def arrays(reply):
    outputs = reply.ok().json()["outputs"]
    return {name: np.array(t["data"], t["dtype"]).reshape(t["shape"]) for name, t in outputs.items()}


def publish_config_map(folder, generation, vocabulary):
    """`write_lookup`'s files as Kubernetes mounts them: behind links, of which it swaps only one."""
    write_lookup(folder / generation, vocabulary)
    (folder / "..data_tmp").symlink_to(generation)
    (folder / "..data_tmp").rename(folder / "..data")
    for name in "p.json", "words.txt":
        if not (folder / name).is_symlink():
            (folder / name).symlink_to(f"..data/{name}")
