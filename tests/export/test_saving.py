"""How an export's files are put in place."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import tensord
from sklearn.preprocessing import OneHotEncoder
from tensord._export.saving import save


def export_many(prefix, path):
    sample = pd.DataFrame({"c": [f"{prefix}{i}" for i in range(200)]})
    tensord.export(OneHotEncoder(handle_unknown="ignore").fit(sample), sample, path)


def modes(folder):
    return {file.name: file.stat().st_mode & 0o777 for file in folder.iterdir()}


def test_a_file_keeps_its_mode_and_a_new_one_takes_the_pipelines(tmp_path):
    export_many("a", tmp_path / "p.json")
    for file in tmp_path.iterdir():
        file.chmod(0o640 if file.name == "p.json" else 0o600)
    before = modes(tmp_path)
    export_many("a", tmp_path / "p.json")
    assert modes(tmp_path) == before
    export_many("b", tmp_path / "p.json")
    assert modes(tmp_path).keys() != before.keys()
    assert set(modes(tmp_path).values()) == {0o640}


def test_a_first_export_follows_the_umask(tmp_path):
    (tmp_path / "usual").touch()
    save(tmp_path / "p.json", {"p.json": b"{}", "p.a.txt": b"a"})
    assert len(set(modes(tmp_path).values())) == 1


def test_a_file_that_cannot_be_replaced_leaves_no_constant(tmp_path):
    (tmp_path / "p.json").mkdir()
    with pytest.raises(IsADirectoryError):
        export_many("a", tmp_path / "p.json")
    assert os.listdir(tmp_path) == ["p.json"]


def test_a_failed_write_leaves_the_old_files_and_no_new_folder(tmp_path):
    save(tmp_path / "p.json", {"p.json": b"old", "p.a.txt": b"a"})
    for path in tmp_path / "p.json", tmp_path / "new/deeper/p.json":
        with pytest.raises(TypeError):
            save(path, {"p.json": "cannot be written", "p.a.txt": b"other", "p.b.txt": b"b"})
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir()} == {"p.json": b"old", "p.a.txt": b"a"}


def test_threads_share_no_draft(tmp_path):
    contents = [bytes([n]) * 200_000 for n in range(32)]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda content: save(tmp_path / "p.json", {"p.json": content}), contents))
    assert os.listdir(tmp_path) == ["p.json"]
    assert Path(tmp_path, "p.json").read_bytes() in contents
