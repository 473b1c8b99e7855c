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


def adult(folder: Path | None) -> tuple[pd.DataFrame, pd.Series]:
    """The columns, and whether each person's income is high."""
    if folder:
        table = pd.read_csv(folder / "adult.csv", keep_default_na=False)
        return table[[*NUMBERS, *WORDS]], table["income"].str.startswith(">")
    rng = np.random.default_rng(0)
    numbers = {name: rng.integers(bound, size=ROWS) for name, bound in NUMBERS.items()}
    codes = {name: rng.integers(count, size=ROWS) for name, count in WORDS.items()}
    words = {name: [f"{name[:8]}-{i}" for i in column] for name, column in codes.items()}
    score = sum(np.sin(5 * column / column.max()) for column in (numbers | codes).values()) + rng.normal(size=ROWS)
    return pd.DataFrame(numbers | words), pd.Series(score > np.quantile(score, 0.75))


def messages(folder: Path | None) -> tuple[list[str], list[str]]:
    """The texts, and their labels."""
    if folder:
        table = pd.read_csv(folder / "sms.csv", keep_default_na=False)
        return list(table["text"]), list(table["label"])
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    words = ["".join(rng.choice(letters, size)) for size in rng.integers(1, 9, 9000)]
    weights = 1 / np.arange(1, len(words) + 1)
    sizes = rng.integers(2, 30, ROWS)
    text = rng.choice(words, sizes.sum(), p=weights / weights.sum())
    texts = [" ".join(message).capitalize() + "!" for message in np.split(text, sizes.cumsum()[:-1])]
    return texts, ["spam" if f" {words[9]} " in message else "ham" for message in texts]
