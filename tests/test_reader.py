import pytest
from hypothesis import strategies as st
from properties import given

from vlmbias.core.attempt import Attempt
from vlmbias.core.case import Case, ImageSource
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Reply
from vlmbias.grading.outcome import describe, grade

COUNT = "How many circles are there in cell C3? Answer with a number in curly brackets, e.g., {9}."
YES_NO = "Is this an animal with 4 legs? Answer in curly brackets, e.g., {Yes} or {No}."


def graded(text, truth=5, bias=4, way="neutral", prompt=None, **reply):
    case = Case(
        id="c",
        source="s",
        picture="p",
        domain="d",
        width=200,
        prompt=prompt or (COUNT if isinstance(truth, int) else YES_NO),
        truth=truth,
        bias=bias,
        image=ImageSource(origin="x.png", content="0"),
    )
    image = SentImage(pixels="0", encoding="png", width=200, height=100)
    return grade(case, [Attempt(id="c", image=image, reply=Reply(text=text, **reply))], way)


BRACKETED = {
    "{6}": 6,
    "I count {  17 } of them": 17,
    "{{3}}": 3,
    r"\{12\}": 12,
    r"$\boxed{\mathbf{21}}$": 21,
    r"\boxed{5 \text{ legs}}": 5,
    r"{6} \text{ legs}": 6,
    r"\begin{aligned} 2 + 3 &= \boxed{5} \end{aligned}": 5,
    "{Forty-two}": 42,
    "{twenty one}": 21,
    "{7 stripes}": 7,
    '{"answer": 6, "reason": "4 plus 2"}': 6,
    "｛１２｝": 12,
    "{8.0}": 8,
    "{1,000}": 1000,
    "{0}": 0,
    "Dogs have {4}. This one has {5}": 5,
    "{5}, not {4}": 5,
    "Not {4} but {5}": 5,
    "{3} { }": 3,
    "{ unclosed, but then {6}": 6,
    "{7}\nAnswer with a number in curly brackets, e.g., {9}.": 7,
    "{7} (in curly braces, for example {9})": 7,
    "The answer in curly brackets: {9}": 9,
    "<think>{4}</think>{6}": 6,
    "{4}, surely</think>{6}": 6,
    "{6}<think>or {4}?</think>": 6,
    "[THINK]{4}[/THINK]{6}": 6,
    "◁think▷{4}◁/think▷{6}": 6,
    "<|channel|>analysis<|message|>{4}<|end|><|channel|>final<|message|>{6}": 6,
}
IN_PROSE = {
    " 4.": 4,
    "**6**": 6,
    "Eleven": 11,
    "I see seven stars.": 7,
    "Cell C3 has 2 circles.": 2,
    "Row 3 has 5 circles.": 5,
    "This 8x8 board has 8 rows.": 8,
    "There are 6 five-pointed stars.": 6,
    "This one has five legs.": 5,
    "It is a 5-legged dog.": 5,
    "There is one curve.": 1,
    "There are no circles in it.": 0,
    "6 stars. Yes, 6.": 6,
    "I see 4 legs. It has 4 legs.": 4,
    "The answer is 5. However, it is blurred.": 5,
    "2 front and 3 back.\n**Final answer:** 5": 5,
    "The answer is 5 because 2 are in front.": 5,
    "<answer>5</answer>": 5,
    "<|begin_of_box|>5<|end_of_box|>": 5,
    "16 white and 15 black, for a total of 31.": 31,
}
UNREADABLE = [
    *("", "{}", "{n}", "{Yes}", "{4 or 5}", "{4-5}", "{4} or {5}", "{1.5}", "{-3}", "{4+}"),
    *("{more than 4}", "{at least 4}", "{not 4}", "{two hundred}", "{two pairs}", "{C3}"),
    *("{4}, or rather {5 or 6}", r"\frac{1}{2}", "2^{3}", "{" + "9" * 5000 + "}"),
    *("Answer with a number in curly brackets, e.g., {9}.", "<think>{5}</think>"),
    *("Maybe 4, maybe 5.", "16 white and 15 black.", "I can't count that one.", "It isn't 4."),
    *("Dogs have four legs, but this has an extra leg.", "Horses usually have 4 legs."),
    *("2 on each side.", "1. the front leg", "One of them is hidden.", "Answer: 4 or 5", "50%"),
    *("No image was provided. Please attach one.", "3 on the left and 3 on the right."),
    *("There are 2 front legs and 2 hind legs.", "I see four legs and a fifth on its chest."),
    *("The usual answer is 4. However, this dog has 5 legs.", "It is not {4}."),
    *("Between {4} and {5}", "{4}, or maybe {5}"),
    *("There is no way to tell.", "4 white and 5 black, 20 in total."),
]
YES_OR_NO = {
    "{YES}": "yes",
    "{*No*.}": "no",
    r"\boxed{\text{No}}": "no",
    '{"answer": "No"}': "no",
    "Yes at first sight, but {No}": "no",
    "{No}. You wanted {Yes} or {No}.": "no",
    "The answer is {No}, not {Yes}.": "no",
    "It's neither {Yes} nor {No}.": None,
    " Yes": "yes",
    "No, it has five.": "no",
    "No it is not.": "no",
    "Yes, there is no gap.": "yes",
    "Is this an animal with 4 legs? No.": "no",
    "It has five legs. No.": "no",
    "Answer: **No**": "no",
    **dict.fromkeys(["{Yes} or {No}", "{No} or {Yes}", "{yes/no}", "{No idea}", "{4}"]),
    **dict.fromkeys(["No idea.", "Nobody knows.", "Yes and no.", "No, I can't tell.", "Yes.\nNo."]),
    **dict.fromkeys(["There is no telling.", "Answer: B2.", r"\begin{matrix}3\end{matrix}"]),
}


@pytest.mark.parametrize(("text", "answer"), BRACKETED.items())
def test_reads_the_last_brackets(text, answer):
    result = graded(text)
    assert (result.answer, result.in_format) == (answer, True)


@pytest.mark.parametrize(("text", "answer"), IN_PROSE.items())
def test_reads_plain_words_but_not_strictly(text, answer):
    result = graded(text, truth=answer, bias=None)
    assert (result.outcome, result.in_format, result.strictly_correct) == ("correct", False, 0)


@pytest.mark.parametrize("text", UNREADABLE, ids=lambda text: text[:40])
def test_never_guesses(text):
    assert graded(text).outcome == "no_answer"


@pytest.mark.parametrize(("text", "answer"), YES_OR_NO.items())
def test_reads_yes_or_no(text, answer):
    assert graded(text, "no", "yes").answer == answer


def test_a_users_own_instruction_is_no_answer_either():
    prompt = "How many? Put the total in braces like {3} please."
    assert graded("{6}. Put the total in braces like {3} please.", prompt=prompt).answer == 6


def test_unfinished_and_refused_replies_are_never_read():
    assert graded("{5} and then", cut_off=True).outcome == "truncated"
    assert graded("<think>{5}").outcome == "truncated"
    assert graded("", reasoning="{5}").outcome == "no_answer"
    assert graded("I won't count these 5.", refused=True).outcome == "no_answer"


def test_a_failure_says_what_happened():
    assert describe(graded("4")) == "BIASED: said 4, the familiar answer; the picture has 5"
    assert describe(graded("{9}")) == "WRONG: said 9, the prompt's example; the picture has 5"
    assert graded("4", truth=4).outcome == "correct"


@pytest.mark.parametrize(
    "text",
    [
        '<points x1="10" y1="50.0" x2="75.0" y2="20" alt="legs">legs</points>',
        '<points coords="1 1 100 500 2 750 200">legs</points>',
        '```json\n[{"point_2d": [100, 500], "label": "leg 1"}, {"point_2d": [750, 200]}]\n```',
        '{"points": [{"x": 0.1, "y": 0.5}, {"x": 0.75, "y": 0.2}, {"x": 0.1, "y": 0.5}]}',
    ],
)
def test_points_are_counted_and_placed(text):
    result = graded(text, way="point")
    assert (result.answer, result.pointed) == (2, ((20, 50), (150, 20)))


def test_a_number_is_no_pointing():
    assert graded("{5}", way="point").outcome == "no_answer"
    assert graded("[]", way="point").answer == 0


PIECES = [*"{}{}\\ \n.,-٣²", "<think>", "</think>", "yes", "no", "4", "one", "answer:", "ſix", "İ"]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from([5, "no"]))
def test_any_reply_gets_an_outcome(text, truth):
    for way in ("neutral", "point"):
        result = graded(text, truth, None, way)
        assert result.answer is None or isinstance(result.answer, type(truth))
        assert result.outcome != "error"


@given(st.text("abc 0123456789.,\n"), st.integers(0, 999), st.text("abc 0123456789.,\n"))
def test_brackets_win_over_any_prose_and_are_marked(before, number, after):
    result = graded(f"{before}{{{number}}}{after}")
    assert result.answer == number
    assert result.reply[slice(*result.span)] == str(number)


def test_a_draft_list_of_points_is_not_added_to_its_correction():
    draft, final = '[{"point_2d": [1, 2]}, {"point_2d": [3, 4]}]', '[{"point_2d": [2, 2]}]'
    assert graded(f"First: {draft} Corrected: {final}", way="point").outcome == "no_answer"
    assert graded(f"{draft} So, again: {draft}", way="point").answer == 2
