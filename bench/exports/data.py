"""The Adult census table and the SMS Spam Collection from a folder, or else made-up rows of their sizes."""

from pathlib import Path

import numpy as np
import pandas as pd

ROWS = 5000
# Each number's upper bound, and each word's count of categories.
NUMBERS = {
    "age": 90,
    "fnlwgt": 1_000_000,
    "education-num": 16,
    "capital-gain": 10_000,
    "capital-loss": 4000,
    "hours-per-week": 99,
}
WORDS = {
    "workclass": 9,
    "education": 16,
    "marital-status": 7,
    "occupation": 15,
    "relationship": 6,
    "race": 5,
    "sex": 2,
    "native-country": 42,
}


def adult(folder: Path | None) -> pd.DataFrame:
    if folder:
        return pd.read_csv(folder / "adult.csv", keep_default_na=False)[[*NUMBERS, *WORDS]]
    rng = np.random.default_rng(0)
    numbers = {name: rng.integers(bound, size=ROWS) for name, bound in NUMBERS.items()}
    words = {name: [f"{name[:8]}-{i}" for i in rng.integers(count, size=ROWS)] for name, count in WORDS.items()}
    return pd.DataFrame(numbers | words)


def messages(folder: Path | None) -> list[str]:
    if folder:
        return list(pd.read_csv(folder / "sms.csv", keep_default_na=False)["text"])
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = ["".join(rng.choice(letters, size)) for size in rng.integers(1, 9, 9000)]
    weights = 1 / np.arange(1, len(words) + 1)
    sizes = rng.integers(2, 30, ROWS)
    text = rng.choice(words, sizes.sum(), p=weights / weights.sum())
    return [" ".join(message).capitalize() + "!" for message in np.split(text, sizes.cumsum()[:-1])]
