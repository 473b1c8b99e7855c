"""The shipped pipelines against the same steps in NumPy and scikit-learn."""

import json

import farmhash
import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import OneHotEncoder

from tests.support.pipelines import SHIPPED, arrays, data


@pytest.fixture
def shipped(start_server):
    return start_server("--pipelines", SHIPPED)


def constants_of(name):
    return json.loads((SHIPPED / f"{name}.json").read_text())["constants"]


def assert_same(got, expected):
    assert got.keys() == expected.keys()
    for name, array in expected.items():
        np.testing.assert_array_equal(got[name], array, err_msg=name, strict=True)


def test_every_example_runs_and_gives_the_declared_types(shipped):
    listed = shipped.get("/v1/pipelines").json()["pipelines"]
    assert [p["name"] for p in listed] == sorted(path.stem for path in SHIPPED.glob("*.json"))
    for pipeline in listed:
        outputs = shipped.post(f"/v1/pipelines/{pipeline['name']}", pipeline["example"]).ok().json()["outputs"]
        assert [(name, t["dtype"], len(t["shape"])) for name, t in outputs.items()] == [
            (o["name"], o["dtype"], len(o["shape"])) for o in pipeline["outputs"]
        ]


def test_criteo(shipped, rng):
    counts, ids = rng.integers(-2, 10**6, (300, 13)), rng.integers(0, 2**32, (300, 26))
    counts[rng.random(counts.shape) < 0.3] = ids[rng.random(ids.shape) < 0.3] = 0
    lines = [
        "\t".join([str(c) if c else "" for c in row] + [f"{i:08x}" if i else "" for i in hashes])
        for row, hashes in zip(counts, ids, strict=True)
    ]
    got = arrays(shipped.post("/v1/pipelines/criteo", {"inputs": {"lines": lines}}))
    np.testing.assert_array_max_ulp(got.pop("dense"), np.log((counts + 3).astype(np.float64)).astype(np.float32), 1)
    sizes = np.array(constants_of("criteo")["table_sizes"], np.int32)
    assert_same(got, {"sparse": (ids.astype(np.int32) % sizes).T.reshape(-1)})
    for wrong in "1\t2", "0\t" + lines[0], lines[0] + "\t1\t2":
        shipped.post("/v1/pipelines/criteo", {"inputs": {"lines": [lines[0], wrong]}}).refused(422, mentions="row 1")


@pytest.mark.parametrize(("users", "longest"), [(1, 5), (200, 40), (3, 0)])
def test_din(shipped, rng, users, longest):
    constants = constants_of("din")
    category, embeddings = np.array(constants["item_category"]), np.float32(constants["tag_embeddings"]["data"])
    known = (SHIPPED / "din/tags.txt").read_text().split()
    histories = [rng.integers(1, 32, rng.integers(0, longest + 1)) for _ in range(users)]
    candidates = [rng.integers(1, 32, rng.integers(0, 6)) for _ in range(users)]
    tags = [rng.choice([*known, "opera"], rng.integers(0, 4)).tolist() or [""] for _ in range(users)]
    records = [
        {"history": " ".join(map(str, h)), "candidates": c.tolist(), "tags": "|".join(t)}
        for h, c, t in zip(histories, candidates, tags, strict=True)
    ]

    lengths = np.array([len(h) for h in histories])
    mask = np.arange(lengths.max()) < lengths[:, None]
    items = np.zeros(mask.shape, np.int64)
    items[mask] = np.concatenate(histories)
    owner, target = np.repeat(np.arange(users), [len(c) for c in candidates]), np.concatenate(candidates)
    tag_ids = [[0 if not t else known.index(t) + 2 if t in known else 1 for t in row] for row in tags]
    expected = {
        "items": items[owner],
        "categories": np.where(mask, category[items], 0)[owner],
        "bias": np.where(mask, 0, -1e9).astype(np.float32)[owner, :, None],
        "lengths": lengths[owner],
        "target_sequence": np.repeat(target[:, None], mask.shape[1], axis=1),
        "target_category": category[target],
        "user_tags": np.stack([embeddings[row].mean(axis=0) for row in tag_ids]),
    }
    assert_same(arrays(shipped.post("/v1/pipelines/din", {"records": records})), expected)


def tensorflow_cross(features):
    multiplier, crossed = 0xC6A4A7935BD1E995, 0xDECAFCAFFE

    def mix(value):
        value = value * multiplier % 2**64
        return value ^ value >> 47

    for feature in features:
        number = farmhash.fingerprint64(feature) if isinstance(feature, str) else int(feature)
        crossed = mix(mix(crossed ^ multiplier ^ mix(number) * multiplier % 2**64))
    return crossed


def test_census(shipped, rng):
    constants, rows = constants_of("census"), 150
    numeric = ["age", "education_num", "capital_gain", "capital_loss", "hours_per_week"]
    vocabularies = {name.removesuffix("_values"): v for name, v in constants.items() if name.endswith("_values")}
    numbers = np.float32(rng.integers(0, 99, (rows, 5)))
    words = np.stack([rng.choice([*v, "?", "Unseen"], rows) for v in vocabularies.values()], axis=1).astype(object)
    columns = dict(zip(numeric, numbers.T.tolist(), strict=True))
    columns |= {name: [f" {word}" for word in column] for name, column in zip(vocabularies, words.T, strict=True)}

    for i, (name, vocabulary) in enumerate(vocabularies.items()):
        if name in ("workclass", "occupation", "native_country"):
            words[words[:, i] == "?", i] = vocabulary[0]
    known = [[w if w in v else "" for w, v in zip(row, vocabularies.values(), strict=True)] for row in words]
    encoder = OneHotEncoder(categories=[[*v, ""] for v in vocabularies.values()], sparse_output=False, dtype=np.float32)
    scaled = (numbers - np.float32(constants["minimum"])) / np.float32(constants["range"])
    ages = np.digitize(numbers[:, 0], constants["age_edges"])
    crosses = [tensorflow_cross(row) % 1000 for row in zip(ages, words[:, 1], words[:, 3], strict=True)]
    expected = {
        "deep": np.hstack([scaled, encoder.fit_transform(known)]),
        "wide": np.eye(1000, dtype=np.float32)[crosses],
        "age_bucket": ages,
        "occupation_bucket": np.array([farmhash.fingerprint64(word) % 1000 for word in words[:, 3]]),
        "hashed": FeatureHasher(32, input_type="string").transform(words.tolist()).toarray(),
    }
    assert_same(arrays(shipped.post("/v1/pipelines/census", {"inputs": columns})), expected)


def test_order(shipped, rng):
    def some(**choices):
        """Each field is absent now and then."""
        return {key: values[rng.integers(len(values))] for key, values in choices.items() if rng.random() < 0.8}

    events = [
        {
            "customer": some(country=["US", "DE", "JP", "FR", "", "?", None], age=[-1, None, 17, 18, 40, 65]),
            "items": [
                {"sku": f"sku{rng.integers(99)}", "cents": int(rng.integers(9999))} | some(quantity=[None, 0, 3])
                for _ in range(rng.integers(4))
            ],
            "session": "not read",
        }
        for _ in range(200)
    ]

    def features(event):
        country, age = event["customer"].get("country"), event["customer"].get("age")
        quantities = [1 if item.get("quantity") is None else item["quantity"] for item in event["items"]]
        return {
            "country_id": {"US": 1, "DE": 2, "JP": 3, "FR": 0}.get(country, 1),
            "age_bucket": sum(edge <= (30 if age in (None, -1) else age) for edge in (18, 35, 65)),
            "sku_ids": [farmhash.fingerprint64(item["sku"]) % 1000 for item in event["items"]],
            "total_cents": sum(item["cents"] * n for item, n in zip(event["items"], quantities, strict=True)),
        }

    reply = shipped.post("/v1/pipelines/order?layout=records", {"records": events})
    assert reply.ok().json() == {"records": [features(event) for event in events]}


def test_rank(shipped, rng):
    def record(seen, offered):
        history = [{"vector": rng.normal(size=4).tolist(), "weight": rng.uniform(0.1, 5)} for _ in range(seen)]
        return {
            "history": history,
            "candidates": [{"id": 100 + i, "vector": rng.normal(size=4).tolist()} for i in range(offered)],
        }

    records = [record(seen, offered) for seen in (0, 1, 30) for offered in (0, 1, 9, 10, 11, 200)]
    records[-3]["candidates"][0]["vector"] = [0, 0, 0, 0]
    ranked = shipped.post("/v1/pipelines/rank?layout=records", {"records": records}).ok().json()["records"]
    for sent, got in zip(records, ranked, strict=True):
        taste = sum((item["weight"] * np.array(item["vector"]) for item in sent["history"]), np.zeros(4))
        vectors = np.reshape([item["vector"] for item in sent["candidates"]], (-1, 4))
        norms = np.linalg.norm(vectors, axis=1) * np.linalg.norm(taste)
        cosines = vectors @ taste / np.where(norms == 0, 1, norms)
        best = np.argsort(-cosines, kind="stable")[:10]
        assert got["ids"] == (100 + best).tolist()
        np.testing.assert_allclose(got["scores"], cosines[best], atol=1e-6)

    assert shipped.post("/v1/pipelines/rank?layout=records", {"records": [{}]}).ok().json() == {
        "records": [{"ids": [], "scores": []}]
    }


def test_history(shipped, rng):
    users, count = 60, 3000
    now = rng.integers(1_700_100_000, 1_700_200_000, users)
    events = pd.DataFrame(
        {
            "user": rng.geometric(0.08, count) % (users - 1),  # from hundreds of events down to none
            "type": rng.choice(["impression", "click", "buy"], count),
            "item": rng.integers(1, 50, count),
            "time": 1_700_000_000 + 997 * rng.integers(30, size=count),  # so most of them tie
        }
    )
    kept = events[events["type"] != "impression"].sort_values("time", kind="stable")
    recent = kept.drop_duplicates(["user", "item"], keep="last").groupby("user").tail(20)
    places = recent["user"], recent.groupby("user").cumcount()
    dtypes = {"item_ids": "int64", "age_hours": "float32", "mask": "bool"}
    expected = {name: np.zeros((users, 20), dtype) for name, dtype in dtypes.items()}
    expected["item_ids"][places] = recent["item"]
    expected["age_hours"][places] = (now[recent["user"]] - recent["time"]) / 3600
    expected["mask"][places] = True
    assert {0, 20} < set(expected["mask"].sum(axis=1))

    records = [
        {"now": int(now[user]), "events": events[events["user"] == user].to_dict("records")} for user in range(users)
    ]
    assert_same(arrays(shipped.post("/v1/pipelines/history", {"records": records})), expected)


def test_activity(shipped, rng):
    users, count, now = 40, 1500, 1_700_000_000
    events = pd.DataFrame(
        {
            "user": rng.geometric(0.15, count) % (users - 1),
            "time": now - 1800 * (rng.geometric(0.02, count) - 3),  # with ties, on the windows' edges, and after `now`
            "amount": rng.lognormal(3, 1, count).round(2),
            "category": rng.choice(["books", "garden", "toys", "food"], count),
        }
    )
    own = [events[events["user"] == user] for user in range(users)]
    assert {0, 1} < {len(rows) for rows in own}
    records = [{"now": now, "events": rows.to_dict("records")} for rows in own]
    got = data(shipped.post("/v1/pipelines/activity", {"records": records}))
    for user, unordered in enumerate(own):
        rows = unordered.sort_values("time", kind="stable")
        amounts, totals = rows["amount"], rows.groupby("category", sort=False)["amount"].sum()
        windows = [rows["time"].between(now - span, now, "right").sum() for span in (3600, 86400, 604800)]
        assert (got["counts"][user], got["categories"][user]) == (windows, list(totals.index))
        ewma = amounts.ewm(alpha=0.5).mean().iloc[-1] if len(rows) else np.nan
        figures = [float(got[f"amount_{name}"][user]) for name in ("std", "median", "ewma")] + got["totals"][user]
        np.testing.assert_allclose(figures, [amounts.std(), amounts.median(), ewma, *totals], rtol=1e-9)
