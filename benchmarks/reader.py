"""The reply reader's time on hostile replies of 100 kB and of 1 MB. Linear is a ratio of 10."""

import timeit

from vlmbias.grading.reader import read_answer
from vlmbias.grading.reasoning import split_reasoning

PROMPT = "How many legs are there? Answer with a number in curly brackets."
REPLIES = {
    "opening brackets": lambda n: "{" * n,
    "closing brackets": lambda n: "}" * n,
    "empty pairs": lambda n: "{}" * (n // 2),
    "nested pairs": lambda n: "{" * (n // 2) + "}" * (n // 2),
    "answers": lambda n: "{4} " * (n // 4),
    "LaTeX words": lambda n: "\\text{a}" * (n // 8),
    "numbers in prose": lambda n: "4 or " * (n // 5),
    "thinking tags": lambda n: "<think>a</think>" * (n // 16),
}


def seconds(reply: str) -> float:
    def read() -> None:
        for wants_number in (True, False):
            read_answer(split_reasoning(reply).said, PROMPT, wants_number=wants_number)

    return min(timeit.repeat(read, number=1, repeat=3)) / 2


print("| reply | 100 kB | 1 MB | ratio |\n|---|--:|--:|--:|")
for name, make in REPLIES.items():
    small, large = seconds(make(10**5)), seconds(make(10**6))
    print(f"| {name} | {small * 1000:.0f} ms | {large * 1000:.0f} ms | {large / small:.1f} |")
