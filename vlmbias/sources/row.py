"""One row of a user's cases, and the ways in which people write its values."""

import posixpath
import re
import unicodedata
from typing import Annotated, Any, Self

import orjson
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from vlmbias.core.base import Frozen
from vlmbias.core.case import CONDITIONS, Answer, Condition, Kind, Points

MAX_QUESTION_LENGTH = 20_000
# 5.0 and 5,0 are five. 5.000 is five in one country and five thousand in the next.
_WHOLE = re.compile(r"\+?([0-9]{1,9})(?:[.,](?:0{1,2}|0{4,}))?")


def parse_answer(value: object) -> Answer:
    text = str(value).strip().lower()
    if text in ("yes", "true"):
        return "yes"
    if text in ("no", "false"):
        return "no"
    if whole := _WHOLE.fullmatch(text):
        return int(whole[1])
    raise ValueError(f"{str(value)[:40]!r} isn't a whole number, yes or no")


def _points(value: object) -> object:
    try:
        return orjson.loads(value) if isinstance(value, str) else value
    except orjson.JSONDecodeError:
        raise ValueError("write them as [[x, y], [x, y]], in pixels") from None


def _one_line(text: str) -> str:
    text = " ".join(text.split())
    if not text.isprintable():
        raise ValueError("has a control character in it")
    return text


def tidy_path(text: str) -> str:
    return posixpath.normpath(text.replace("\\", "/"))


def _lower(value: object) -> object:
    return value.lower() if isinstance(value, str) else value


_Answer = Annotated[Answer, BeforeValidator(parse_answer)]
OneLine = Annotated[str, Field(max_length=500), AfterValidator(_one_line)]
# A Mac may write é as two characters. Paths stay as they are, for the disk may do the same.
_COMPOSED = AfterValidator(lambda text: unicodedata.normalize("NFC", text))
_Name = Annotated[OneLine, _COMPOSED]
_Label = Annotated[_Name, BeforeValidator(_lower)]


class CaseRow(Frozen):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)

    image: Annotated[str, Field(max_length=4096, pattern=r"^[^\x00]*$"), AfterValidator(tidy_path)]
    question: Annotated[str, Field(max_length=MAX_QUESTION_LENGTH), _COMPOSED]
    answer: _Answer
    bias: _Answer | None = None
    domain: _Label = "custom"
    subdomain: _Label = ""
    subject: _Name = ""
    id: _Name | None = None
    picture: OneLine | None = None
    twin: OneLine | None = None
    points: Annotated[Points, BeforeValidator(_points)] = ()
    kind: Annotated[Kind, BeforeValidator(_lower)] = "count"
    condition: Condition = "plain"
    wording: str = ""

    @model_validator(mode="before")
    @classmethod
    def _drop_namesakes(cls, fields: dict[str, Any]) -> dict[str, Any]:
        """Packs write these two columns. With other values they are a user's own notes."""
        ours = {"condition": CONDITIONS, "wording": ("q1", "q2", "q3")}
        return {k: v for k, v in fields.items() if k not in ours or v in ours[k]}

    @model_validator(mode="after")
    def _bias_answers_the_same_question(self) -> Self:
        if self.bias is not None and isinstance(self.bias, int) != isinstance(self.answer, int):
            raise ValueError(f"the answer {self.answer} and the bias {self.bias} are of two kinds")
        return self
