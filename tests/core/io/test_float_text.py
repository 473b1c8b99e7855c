"""Decimal text to float32 against exact fractions, above all where rounding twice would go wrong."""

import io
from decimal import Decimal
from fractions import Fraction

import numpy as np


def nearest_float32(text):
    exact, guess = Fraction(text), np.float32(text)
    candidates = [np.nextafter(guess, np.float32(-np.inf)), guess, np.nextafter(guess, np.float32(np.inf))]
    return min(candidates, key=lambda c: (abs(Fraction(float(c)) - exact), c.view(np.uint32) & 1))


def test_text_near_halfway_is_rounded_once(server, rng):
    texts = []
    for low in np.float32(rng.uniform(-10, 10, 400) * 10.0 ** rng.integers(-3, 12, 400)):
        halfway = Decimal((float(low) + float(np.nextafter(low, np.float32(np.inf)))) / 2)
        texts += [f"{halfway:f}", *(f"{round(halfway, n - halfway.adjusted()):f}" for n in (3, 8, 14, 15, 16, 17, 18))]
    body = '{"inputs":[{"dtype":"float32","data":[' + ",".join(texts) + "]}]}"
    got = np.load(io.BytesIO(server.post("/v1/ops/Transpose", body, accept="application/x-npy").ok().body))
    np.testing.assert_array_equal(got, np.array([nearest_float32(text) for text in texts]), strict=True)
