from tests.support.pipelines import write_pipeline


def counts(server):
    lines = server.get("/metrics").body.decode().splitlines()
    return [line.removeprefix("tensord_defaults_total") for line in lines if line.startswith("tensord_defaults_total")]


def test_defaults_are_counted_by_input_until_a_reload(start_server, tmp_path):
    number = {"dtype": "int64", "shape": [-1]}
    inputs = {"id": number, "age": number | {"default": 30}, "n" * 400: number | {"default": 0}}
    server = start_server("--pipelines", write_pipeline(tmp_path, inputs=inputs, outputs=["age"]))
    labels = ['{pipeline="p",input="age"}', f'{{pipeline="p",input="{"n" * 100}...2"}}']
    server.post("/v1/pipelines/p", {"records": [{"id": 1}, {"id": 2, "age": None}, {"id": 3, "age": 7}]}).ok()
    assert counts(server) == [f"{labels[0]} 2", f"{labels[1]} 3"]
    server.reload()
    assert counts(server) == [f"{label} 0" for label in labels]
