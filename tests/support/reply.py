"""An HTTP reply, and what the contract promises of every one."""

import json
from dataclasses import dataclass
from email.message import Message

CODES_BY_STATUS = {
    400: {"malformed"},
    401: {"unauthorized"},
    404: {"not_found"},
    405: {"method_not_allowed"},
    406: {"not_acceptable"},
    408: {"timeout"},
    412: {"version_mismatch"},
    413: {"too_large"},
    415: {"unsupported_media_type"},
    422: {"invalid_argument", "invalid_value", "dtype_mismatch", "shape_mismatch"},
    503: {"busy"},
    504: {"timeout"},
}


def strict_json(text, **options):
    def refuse(word):
        raise AssertionError(f"bare {word} is not JSON")

    return json.loads(text.decode(), parse_constant=refuse, **options)


@dataclass
class Reply:
    status: int
    headers: Message
    body: bytes

    @classmethod
    def read(cls, response):
        return cls(response.status, response.headers, response.read())

    @property
    def media_type(self):
        return self.headers.get_content_type()

    def ok(self):
        assert self.status == 200, self.body
        return self

    def json(self, **options):
        assert self.media_type == "application/json", self.body[:200]
        return strict_json(self.body, **options)

    def refused(self, *statuses, mentions=()):
        """Checks the status and the error's shape, and returns the error."""
        assert self.status in statuses, self.body[:300]
        problem = self.json()
        assert problem["code"] in CODES_BY_STATUS[self.status], problem
        assert isinstance(problem["error"], str)
        assert problem["error"]
        assert problem.get("at", "")[:1] in ("", "/"), problem
        for part in [mentions] if isinstance(mentions, str) else mentions:
            assert part in problem["error"]
        return problem
