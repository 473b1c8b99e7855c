"""The file system of the image, as docker/assemble-root makes it. scripts/image checks the image itself."""

import json
import os
import subprocess

import pytest

from tests.support.program import BINARY, ROOT, environment


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    if b"san.so" in subprocess.check_output(["ldd", BINARY]):
        pytest.skip("the image has no sanitizer")
    folder = tmp_path_factory.mktemp("image") / "root"
    subprocess.run([ROOT / "docker/assemble-root", BINARY, folder], check=True)
    return folder


def test_it_is_under_25_mb_and_has_its_licences(image):
    assert int(subprocess.check_output(["du", "--summarize", "--bytes", image]).split()[0]) < 25_000_000
    for package in "tzdata", "libre2*", "libfarmhash*":
        assert list(image.glob(f"usr/share/doc/{package}/copyright"))


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
@pytest.mark.parametrize(("zone", "hour"), [("Asia/Tokyo", 9), ("Europe/Bratislava", 1)], ids=["zone", "link"])
def test_time_zones_work_inside_it(image, zone, hour):
    body = json.dumps({"op": "TimePart", "args": {"part": "hour", "timezone": zone}, "inputs": {"x": [0]}})
    command = ["chroot", "--userspec", "65532:65532", image, "/usr/bin/tensord", "run", "-"]
    reply = subprocess.check_output(command, input=body.encode(), env=environment())
    assert json.loads(reply)["outputs"]["output"]["data"] == [hour]
