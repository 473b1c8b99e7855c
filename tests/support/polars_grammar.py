"""Seeded functions of a polars frame, with tame rows to export them on and hostile ones to try them with."""

import datetime
import random

import polars as pl

NAN, INF = float("nan"), float("inf")
SIZES = pl.Enum(["S", "M", "L"])
TABLE = pl.DataFrame({"key": ["a", "b c", "12", None], "count": [1, None, 3, 4], "mean": [0.5, NAN, None, 2.0]})
NAMES = {"pl": pl, "NAN": NAN, "SIZES": SIZES, "TABLE": TABLE, "datetime": datetime}


def _times(*texts):
    return [datetime.datetime.fromisoformat(text) for text in texts]


# Each column's dtype, tame cells and hostile cells.
COLUMNS = {
    "x": (pl.Float64, [1.5, 2.0, 7.25, 30.0], [NAN, INF, -INF, -0.0, 0.0, 2.5, -2.5, 2.675, 49.0, 1e300, 1e-7, -1.0]),
    "y": (pl.Float64, [3.0, 0.5, 4.0, 11.0], [NAN, INF, 0.0, -3.0, 0.1, 1.5, 2.0**53, 127.9, -128.9]),
    "h": (pl.Float32, [0.25, 1.0, 6.5, 3.0], [NAN, 0.1, -0.5, 0.0, 1e30, 2.5]),
    "i": (pl.Int64, [1, 2, 5, 12], [0, -1, -7, 2**53 + 1, 2**63 - 1, -(2**63), 300, 3]),
    "j": (pl.Int8, [3, 1, 4, 2], [0, -1, 127, -128, -5]),
    "u": (pl.UInt32, [2, 9, 1, 4], [0, 2**32 - 1, 3]),
    "b": (pl.Boolean, [True, False, None, True], [True, False]),
    "s": (
        pl.String,
        ["a", "b c", "12", "Ab,c"],
        ["", " a ", "ß İΣ", "٣", "-5", "+7", "1e3", "a\n", "a,,b", "\x1ca\xa0", "é1"],
    ),
    "n": (pl.String, ["1", "22", "3", "40"], ["", " 1", "1.5", "-0", "nan", "1_0", "9" * 20, ".5", "Infinity", "x"]),
    "w": (
        pl.String,
        ["2024-01-05", "2023-12-31", "2020-02-29", "2021-07-04"],
        ["", "2023-02-29", "2024-1-5", "soon", "1969-12-31", " 2024-01-05", "2024-13-01"],
    ),
    "e": (SIZES, ["S", "M", "L", "M"], ["S", "L"]),
    "t": (
        pl.Datetime("us"),
        _times("2024-01-05T10:00", "2023-06-30T23:59:59", "2020-02-29T12:00", "2021-07-04T01:02:03"),
        _times("1969-12-31T23:59:59.5", "2021-01-03T00:00", "2024-12-30T00:00", "1900-03-01", "2024-03-31T01:30"),
    ),
}

# What each kind of expression is made from. A capital in braces is another expression: the first forms have none.
LEAVES = {"F": "xyh", "I": "iju", "B": "b", "S": "sn", "T": "t"}
FORMS = {
    "F": """pl.col("i").map_elements(lambda v: v / 4, return_dtype=pl.Float64)
        ({F} + {F}); ({F} - {I}); ({F} * {F}); ({F} / {F}); ({I} / {I}); ({F} / 49); ({I} / 10); (3 / {F})
        ({F} * 0.1); ({F} // 3); ({F} % 2.5); ({F} // {F}); ({F} % {F}); ({F} ** 2); ({F} ** 3)
        {F}.abs().sqrt(); (-{F}); {F}.sign(); {F}.floor(); {F}.ceil(); {F}.round(); {F}.round(2)
        {F}.round(1, mode="half_away_from_zero"); {F}.clip(0, 5); {F}.clip(upper_bound={F}); {F}.fill_null(0)
        {F}.fill_null(NAN); {F}.fill_nan(None); {F}.fill_nan(-1); {F}.fill_null({I}); {I}.fill_null(0.5)
        pl.coalesce({F}, {F}, 1); pl.when({B}).then({F}).otherwise({I}); pl.when({B}).then({F})
        pl.max_horizontal({F}, {F}); pl.min_horizontal({F}, {I}, 2); pl.sum_horizontal({F}, {I})
        pl.mean_horizontal({F}, {F}); {F}.cast(pl.Float32); {I}.cast(pl.Float64)
        {S}.cast(pl.Float64, strict=False); {S}.replace_strict(dict(a=1.5, b=None), default=0.0)
        {F}.replace(2.0, None); {F}.radians(); pl.col("mean")""",
    "I": """{S}.str.split(",").list.n_unique(); {S}.map_elements(lambda v: len(v) // 2, return_dtype=pl.Int64)
        {S}.str.split(" ").list.eval(pl.element().str.len_chars()).list.max()
        ({I} + {I}); ({I} - 3); ({I} * {I}); ({I} * 100); ({I} // {I}); ({I} % {I}); ({I} // 2); ({I} % 3)
        ({I} ** 2); {I}.abs(); {I}.clip(1, 4); {I}.fill_null(7); {I}.fill_null(strategy="zero")
        {B}.cast(pl.Int8); ({I} & 6); {F}.cast(pl.Int32, strict=False); {F}.cast(pl.Int64, strict=False)
        {I}.cast(pl.UInt8, strict=False); pl.col("y").cast(pl.Int8); pl.col("n").cast(pl.Int64)
        {S}.cast(pl.Int16, strict=False); {S}.str.len_chars(); {S}.str.len_bytes()
        {S}.str.count_matches(r"\\d"); {S}.str.split(",").list.len(); pl.col("e").to_physical()
        pl.when({B}).then(1).when({B}).then({I}).otherwise(0); pl.sum_horizontal({B}, {B})
        pl.max_horizontal({I}, {I}); {I}.replace([1, 2], [2, 9])
        {I}.replace_strict([1, 3, None], [5, None, 6], default={I}); pl.col("count"); {T}.dt.year()
        {T}.dt.month(); {T}.dt.weekday(); {T}.dt.week(); {T}.dt.ordinal_day(); {T}.dt.iso_year()
        pl.col("t").dt.hour(); pl.col("t").dt.millisecond(); {T}.dt.timestamp("ms"); ({T} - {T}).dt.total_days()
        pl.col("t").dt.replace_time_zone("UTC").dt.convert_time_zone("Europe/Paris").dt.hour()
        {S}.cast(SIZES, strict=False).to_physical()""",
    "B": """({F} > {F}); ({F} <= 2.5); ({F} == {F}); ({F} >= 0.1); ({I} < {F}); ({I} == {I}); ({I} != 3)
        ({I} > 2.5); ({I} < 300); ({S} == "a"); ({S} != {S}); ({B} & {B}); ({B} | {B}); ({B} ^ {B}); (~{B})
        {B}.fill_null(False); {F}.is_null(); {I}.is_not_null(); {S}.is_null(); {F}.is_nan(); {F}.is_finite()
        {F}.is_infinite(); {F}.is_between(1, 3); {I}.is_between({I}, 5, closed="left"); {I}.is_in([1, 3, None])
        {S}.is_in(["a", ""]); {S}.is_in(["12", None], nulls_equal=True); pl.col("x").is_in([2.0, NAN, 0.0])
        {F}.eq_missing({F}); pl.any_horizontal({B}, {B}); pl.all_horizontal({B}, {B}, {B})
        {S}.str.contains(r"^\\w+$"); {S}.str.contains("(?i)A|,"); {S}.str.contains(".", literal=True)
        {S}.str.starts_with("a"); {S}.str.ends_with("c"); (pl.col("e") >= "M"); {S}.str.contains_any(["b", "2"])
        {S}.str.split(" ").list.contains("c"); {F}.cast(pl.Boolean); ({T} > datetime.date(2021, 1, 3))
        {T}.dt.is_leap_year()""",
    "S": """{I}.map_elements(lambda v: "odd" if v % 2 else "even", return_dtype=pl.String)
        {S}.str.to_lowercase(); {S}.str.to_uppercase(); {S}.str.strip_chars(); {S}.str.strip_chars_start("a1")
        {S}.str.strip_prefix("a"); {S}.str.strip_suffix("c"); {S}.str.slice(1, 2); {S}.str.slice(-3, 2)
        {S}.str.slice(-2); {S}.str.head(2); {S}.str.head(-1); {S}.str.tail(2); {S}.str.tail(-1)
        {S}.str.zfill(4); {S}.str.pad_start(3, "_"); {S}.str.replace("a", "$$")
        {S}.str.replace_all(r"\\s+", "_"); {S}.str.replace_all(r"([a-z])(\\d)?", "${{2}}$1")
        {S}.str.replace_all("b*", "-"); {S}.str.extract(r"(\\d+)"); {S}.str.extract("(a)|(b)", 2)
        ({S} + "_" + {S}); pl.concat_str({S}, {I}, separator="-")
        pl.concat_str({S}, {B}, {S}, separator="|", ignore_nulls=True); pl.format("{{}}é{{}}", {S}, {I})
        {I}.cast(pl.String); {S}.fill_null("none"); {S}.replace(dict(a="z"))
        {S}.str.split(",").list.get(1, null_on_oob=True); {S}.str.split(" ").list.last()
        pl.col("x").cast(pl.String); {S}.str.split(",").list.tail(2).list.join("+")
        {S}.str.extract_all("[a-z]").list.first(); {S}.str.split_exact(",", 1).struct.field("field_1")
        {S}.str.splitn(",", 2).struct.field("field_1"); pl.when({B}).then(pl.lit("yes")).otherwise({S})
        {F}.cut([1, 2.5]).cast(pl.String); pl.col("e").cast(pl.String)
        {I}.cut([2], labels=["low", "high"], left_closed=True).cast(pl.String); {T}.dt.strftime("%Y/%m/%d %a")""",
    "T": """pl.date(pl.col("j").cast(pl.Int32) + 2000, pl.col("u"), 28); pl.datetime(2024, 2, {I}, pl.col("j"))
        {T}.dt.date(); {T}.dt.truncate("1d"); {T}.dt.truncate("1w"); {T}.dt.truncate("1mo")
        {T}.dt.month_start(); ({T} + datetime.timedelta(hours=36)); {T}.dt.offset_by("-3d")
        {T}.cast(pl.Datetime("ms")); pl.col("w").str.to_date("%Y-%m-%d")
        pl.col("w").str.to_datetime("%Y-%m-%d", strict=False); pl.from_epoch(pl.col("u").cast(pl.Int64))
        ({T} - pl.duration(days=pl.col("j")))""",
}
FORMS = {kind: [form.strip() for form in text.replace("\n", ";").split(";")] for kind, text in FORMS.items()}
LAST_STEPS = ("", "", "", ".log1p()", ".log(2)", ".exp()", ".sin()", ".pow(1.5)")  # nothing may lean on their last bits


class _Parts(dict):
    def __init__(self, chance, depth):
        self.chance, self.depth = chance, depth

    def __missing__(self, kind):
        if self.depth == 0 or self.chance.random() < 0.25:
            return f'pl.col("{self.chance.choice(LEAVES[kind])}")'
        return self.chance.choice(FORMS[kind]).format_map(_Parts(self.chance, self.depth - 1))


def source_of(seed):
    chance = random.Random(seed)
    kind = chance.choice("FFIIBBS")
    body = chance.choice(FORMS[kind]).format_map(_Parts(chance, 2))
    body += chance.choice(LAST_STEPS) if kind == "F" else '.fill_null("?")' if kind == "S" else ""
    is_joined = '"mean"' in body or '"count"' in body
    join = f'.join(TABLE, left_on="s", right_on="key", how="left", maintain_order="left", nulls_equal={seed % 2 == 0})'
    return f"lambda d: d{join * is_joined}.select(result={body})"


def _frame(source, cells_of):
    names = [name for name in COLUMNS if f'"{name}"' in source]
    return pl.DataFrame([pl.Series(name, cells_of(*COLUMNS[name][1:]), COLUMNS[name][0]) for name in names])


def tame_rows(source):
    return _frame(source, lambda tame, _: tame)


def hostile_rows(source, seed, count=48):
    chance = random.Random(seed)
    return _frame(source, lambda tame, hostile: chance.choices([*tame, *hostile, None, None], k=count))
