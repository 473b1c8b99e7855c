"""ParseNumber has a path for eight hex digits."""


def test_eight_characters_in_base_16(server, rng):
    def parse(fields):
        return server.post("/v1/ops/ParseNumber?base=16", {"inputs": [fields]})

    fields = ["".join(rng.choice(list("0123456789abcdefABCDEF"), 8)) for _ in range(500)] + ["0x12abCD", "-1234567"]
    assert parse(fields).ok().json()["outputs"]["output"]["data"] == [int(field, 16) for field in fields]
    for neighbour in "/:@G`g\x10\x19":
        parse([f"123{neighbour}5678"]).refused(422, mentions="hexadecimal")
