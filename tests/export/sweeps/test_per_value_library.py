"""`str`, `re`, `math`, `datetime` and lists on one record's value, against Python itself on hostile rows."""

import math
import re
import string
import unicodedata
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import pytest
import tensord

from tests.support.export import exported
from tests.support.row_by_row import TAME_TEXTS, TEXTS, check_rows

STOP = frozenset({"the", "a", "c"})
PUNCTUATION = str.maketrans("", "", string.punctuation)
TITLE = re.compile(r"(?P<last>\w+), (mr|miss)?", re.IGNORECASE)


def check_values(function, tame, values, dtype=None, **options):
    tame, rows = (pd.DataFrame({"x": pd.Series(cells, dtype=dtype)}) for cells in (tame, values))
    check_rows(lambda d: d.x.apply(function), tame, rows, **options)


def groups(s):
    found = TITLE.search(s)
    return f"{found[0]}|{found.group('last')}|{found.group(2)}" if found else "none"


def statistics(s):
    sizes = [len(w) for w in s.split()]
    return f"{sum(sizes)} {min(sizes, default=-1)} {max(s.split(), key=len, default='')} {sum(n / 4 for n in sizes)}"


ON_TEXTS = {
    "cases": lambda s: f"{s.lower()}|{s.upper()}|{s.title()}|{s.capitalize()}|{s.swapcase()}|{s.casefold()}",
    "tests": lambda s: f"{s.isupper()}{s.islower()}{s.istitle()}{s.isdigit()}{s.isalpha()}{s.isascii()}{s.isspace()}",
    "strip": lambda s: s.strip() + s.lstrip("a -") + s.rstrip("]^\\c*") + s.removeprefix("a") * 2,
    "split": lambda s: "|".join(s.split(None, 1) + s.split(",", 2) + s.rsplit(maxsplit=1) + s.rsplit(",", 1)),
    "lines": lambda s: "|".join(s.splitlines()) + str(len(s.splitlines())),
    "partition": lambda s: "|".join(s.partition("aa") + s.rpartition("aa")),
    "find": lambda s: f"{s.find('a')} {s.rfind('a')} {s.count('aa')} {s.find(s[2:3])} {s[-2:] in 'a a7 a'}",
    "index": lambda s: s[: s.index(",")] + s[1] + s[len(s) // 2] + s[::-2],
    "ends": lambda s: f"{s.startswith(('a', '-'))} {s.endswith(s[:1])} {s.startswith(s[-1:])} {'é' in s}",
    "replace": lambda s: s.replace("a", "\\1") + s.replace("a", "", 2) + s.replace("", "-") + s.translate(PUNCTUATION),
    "padding": lambda s: s.zfill(4) + s.center(4, "*") + s.center(5) + f"{s:>3}{s:é^6.2}" + "%-3s|%3s" % (s, s),  # noqa: UP031
    "order": lambda s: f"{s < 'a-'} {s >= 'é'} {'aaa' < s} {s <= s[::-1]}",  # noqa: SIM300
    "code points": lambda s: f"{ord(s[:1])} {sum(ord(c) for c in s)} {''.join(chr(ord(c) + 1) for c in s)}",
    "all code points": lambda s: " ".join(str(ord(c)) for c in s + "\0\ue000"),
    "accents": lambda s: unicodedata.normalize("NFKD", s).encode("ascii", "ignore").decode(),
    "sub": lambda s: re.sub(r"(\w)\s+", r"\1_", s) + re.sub(r"\b(?:the|a)\b", "#", s, flags=re.I) + re.sub("a$", "", s),
    "search": groups,
    "match": lambda s: (
        f"{bool(re.match('a|-', s))} {re.fullmatch('a|a.b', s) is None} {re.search('[a-z2]$', s).group()}"
    ),
    "findall": lambda s: "|".join(re.findall(r"(\d)\d*", s) + re.findall(r"\b\d+\b", s) + re.split(r"[,.]\s*", s)),
    "item": lambda s: s.split(",")[1].split(".")[0].strip() + s.split()[-2],
    "stop words": lambda s: " ".join(w.capitalize() for w in s.split() if w.lower() not in STOP and w.count("a") < 4),
    "characters": lambda s: sum(c.isupper() for c in s) * 100 + len([c for c in s if c in string.punctuation]),
    "sifted": lambda s: (
        "".join(c for c in s if c.isalnum() or c in " '") + "".join(c * 2 for c in s if not c.isalpha())
    ),
    "statistics": statistics,
    "mean": lambda s: np.mean([len(w) for w in s.split()]),
    "any": lambda s: f"{any(w.isdigit() for w in s.split())} {all(c.isalpha() for c in s)} {'a' in s.split()}",
    "sets": lambda s: f"{len(set(s))} {len(set(s.split()) & STOP)} {len(set(s) - set(s[:2]))} {STOP.isdisjoint(s)}",
    "sorted": lambda s: " ".join(sorted(set(s.split()))) + "".join(sorted(s.split(), key=len, reverse=True)[:2]),
}


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", ON_TEXTS)
def test_texts(name):
    check_values(ON_TEXTS[name], TAME_TEXTS, [*TEXTS, None], object)


def or_minus_one(convert):
    def read(s):
        try:
            return convert(s)
        except ValueError:
            return convert(-1)

    return read


NUMERALS = ["٣", "9" * 19, "", " 12\u00a0", "\x1c1", "1_000", "1__0", "_1", "+7", "- 7", "1.", ".5", ".", "1e3", "0x1f"]
NUMERALS += ["-Infinity", "nan", "1e999", "1_0.2_5e-1_0", "²", "1 2", "infinit", "1\n"]


@pytest.mark.parametrize("convert", [int, float])
def test_numbers_are_read_as_python_reads_them(convert):
    check_values(or_minus_one(convert), ["1", "22"], NUMERALS, object, may_refuse=[0, 1])


FLOATS = [0.0, -0.0, 0.5, 1.0, 1.5, 2.5, 2.675, -0.001, 0.125, 999.996, -1234567.891, 710.0, -1.0, 1e-7]
FLOATS += [math.nan, math.inf, -math.inf]


def test_numbers_are_written_as_python_writes_them():
    check_values(lambda x: f"{x}|{x:.2f}|{x:+,.0f}|{x:08.1%}|{x:>9}|" + "%5.1f" % x, [0.25, 3.0], FLOATS)  # noqa: UP031
    integers = [0, -5, 1234, -(2**63), 2**63 - 1]
    check_values(lambda n: f"{n:03d}|{n:,}|{n!s:<4}|" + "%+04d" % n, [1, 2], integers)  # noqa: UP031


@pytest.mark.parametrize("name", "sqrt log log1p exp sin acos floor ceil trunc radians isfinite".split())  # noqa: SIM905
def test_math_raises_where_python_does(name):
    function = getattr(math, name)
    check_values(lambda x: function(x), [0.25, 0.5], FLOATS, exact=False)


def test_math_of_two_numbers():
    check_values(lambda x: math.pow(x, -0.5) + math.log(3, x), [0.25, 0.5], FLOATS, exact=False)
    check_values(lambda x: math.hypot(x, 3) + math.atan2(x, 2), [0.25, 0.5], [*FLOATS, 1e300], exact=False)


MOMENTS = pd.to_datetime(
    ["2024-02-29 23:30", "2021-01-03", "1969-12-31 23:59:59.5", "2023-03-26 01:00:00.000007", "1900-12-31"],
    format="ISO8601",
)


def since(t):
    gone = t.date() - date(2020, 1, 1)
    return f"{gone.days} {gone.total_seconds()} {gone / timedelta(hours=7)} {abs(gone) // timedelta(weeks=1)}"


ON_TIMES = {
    "fields": lambda t: (
        f"{t.year} {t.hour} {t.microsecond} {t.weekday()} {t.dayofyear} {t.is_month_end} {t.day_name()}"
    ),
    "texts": lambda t: f"{t} {t:%d %b %y} {t.date()} {t.isoformat()} {t.isocalendar()[1]} {t.timestamp()}",
    "dates": since,
    "moved": lambda t: (
        f"{t + timedelta(hours=30)} {(t - (t - pd.Timedelta('90min'))).seconds} {t.date() > date(2022, 1, 1)}"
    ),
}


@pytest.mark.parametrize("zone", [None, "Europe/Paris"])
@pytest.mark.parametrize("name", ON_TIMES)
def test_timestamps(name, zone):
    moments = MOMENTS if zone is None else MOMENTS.tz_localize("UTC").tz_convert(ZoneInfo(zone))
    check_values(ON_TIMES[name], moments[:2], moments)


def parsed(s):
    try:
        moment = datetime.strptime(s, "%d/%m/%Y %H:%M:%S")
    except ValueError:
        return "invalid"
    return f"{moment} {(datetime(2020, 1, 1) - moment).days} {moment < datetime(2021, 5, 1)}"


def test_strptime():
    texts = ["1/2/2021 3:4:5", "29/02/2023 00:00:00", "01/01/0001  00:00:00", "31/12/2016 23:59:60", "", "1/2/21 3:4:5"]
    check_values(parsed, texts[:1] * 2, [*texts, "01/02/2021 03:04:05 "], object)


def test_chr():
    check_values(
        lambda n: chr(n) + ".", [65, 97], [-1, 0, 37, 43, 127, 128, 0x7FF, 0x800, 0xE000, 0x10FFFF, 0x110000, 2**40]
    )


def test_times_from_numbers():
    start = datetime(1970, 1, 1)
    check_values(lambda x: str(start + timedelta(seconds=x)), [1.0, 2.5], [*FLOATS, 5e-7, 1.5e-6, -2.5e-6, 1e12])
    check_values(lambda n: date(2023, n, 30).isoweekday(), [1, 3], [-1, 0, 2, 12, 13, 2**40])


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda s: " ".join(set(s.split())), "sort it first"),
        (lambda s: datetime.fromtimestamp(len(s)).hour, "machine's zone"),
    ],
)
def test_what_cannot_be_exported_is_told_why(function, reason):
    with pytest.raises(tensord.ExportError, match=reason):
        exported(lambda d: d.x.apply(function), pd.DataFrame({"x": TAME_TEXTS}))


def second_letter_among_words(s):
    try:
        return int("q" in (word[1] for word in s.split()))
    except IndexError:
        return 0


def letter_at_some_places(s):
    try:
        return int("q" in (s[i] for i in (1, 9)))
    except IndexError:
        return 0


@pytest.mark.parametrize(("function", "refused"), [(second_letter_among_words, [0, 1]), (letter_at_some_places, [])])
def test_in_stops_before_an_item_that_raises(function, refused):
    check_values(function, ["aa bb", "xx yy zz 12"], ["zq b", "b zq", "zq", "aa"], may_refuse=refused)


def test_a_generator_over_words_is_used_up():
    def twice(s):
        sizes = (len(word) for word in s.split())
        return sum(sizes) + max(sizes, default=0) // 70

    def once_in_each_branch(s):
        sizes = (len(word) for word in s.split())
        return sum(sizes) if "," in s else max(sizes, default=0)

    check_values(once_in_each_branch, TAME_TEXTS, TEXTS)
    with pytest.raises(tensord.ExportError, match="used twice"):
        check_values(twice, TAME_TEXTS, [])
