"""What an older scikit-learn or pandas cannot export is refused, with what to change."""

import pandas as pd
import pytest
import tensord

from tests.support.export import check
from tests.support.program import python

EXPORT_WITH_1_5 = """
import sklearn, tensord
from sklearn.preprocessing import StandardScaler
sklearn.__version__ = "1.5.2"
try:
    tensord.export(StandardScaler().fit([[1.0], [2.0]]), [[1.0]], "p.json")
except tensord.ExportError as error:
    print(error)
"""


def test_too_old_a_scikit_learn_is_named(tmp_path):
    assert python(EXPORT_WITH_1_5, tmp_path).endswith("export needs scikit-learn 1.6 or later, and this is 1.5\n")


@pytest.mark.parametrize("zone", ["America/New_York", "Australia/Sydney"])
def test_a_zone_by_its_name_has_summer_time_after_2037_or_is_refused(zone):
    def hour(frame):
        return {"hour": pd.to_datetime(frame.when, utc=True).dt.tz_convert(zone).dt.hour.astype(float)}

    sample = pd.DataFrame({"when": ["2025-01-15 12:00:00", "2025-07-15 12:00:00"]})
    later = pd.DataFrame({"when": ["2050-01-15 12:00:00", "2050-07-15 12:00:00"]})
    if pd.__version__.startswith("2."):
        with pytest.raises(tensord.ExportError, match=rf"after 2037: use zoneinfo.ZoneInfo\('{zone}'\)"):
            check(hour, sample, later)
    else:
        check(hour, sample, later)
