"""The same rows as an Inspect task, with images passed as files."""

import json
from pathlib import Path

from inspect_ai import Task, task
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessageUser, ContentImage, ContentText
from inspect_ai.scorer import pattern
from inspect_ai.solver import generate


@task
def counting(cases: str) -> Task:
    def sample(row: dict) -> Sample:
        image = ContentImage(image=str(Path(cases).parent / row["image"]))
        message = ChatMessageUser(content=[image, ContentText(text=row["question"])])
        return Sample(input=[message], target=str(row["answer"]))

    rows = map(json.loads, Path(cases).read_text().splitlines())
    return Task(dataset=list(map(sample, rows)), solver=generate(), scorer=pattern(r"\{(\w+)\}"))
