"""Servers ignore settings in silence. The replies show whether thinking was as asked."""

from vlmbias.core.reply import Reply
from vlmbias.core.setup import Settings
from vlmbias.grading.reasoning import split_reasoning

_ENOUGH_REPLIES = 30
# No tokenizer packs more, so a longer text is surely over its budget.
_MOST_LETTERS_A_TOKEN = 8
# These refuse what they don't support, and may rightly skip thinking on an easy question.
_STRICT_PROVIDERS = ("openai", "anthropic", "gemini")


def reasoning_tokens(reply_tokens: int, reasoning: str, letters_a_token: int = 4) -> int:
    """As the server counted them; or else estimated from the text."""
    return reply_tokens or -(-len(reasoning) // letters_a_token)


class Heeded:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._replies = 0
        self._any_reasoning = False

    def fault_in(self, reply: Reply) -> str | None:
        settings = self._settings
        if not settings.thinking_is_set:
            return None
        text = reply.reasoning.strip() or split_reasoning(reply.text).reasoning
        tokens = reasoning_tokens(reply.tokens.reasoning, text, _MOST_LETTERS_A_TOKEN)
        # A reply cut off before its closing tag can be all reasoning, and not look it.
        self._replies += not reply.cut_off
        self._any_reasoning |= tokens > 0
        # A template that switches thinking off can still leave an empty block of a few tokens.
        if settings.thinking == "off" and (text or tokens > 8):
            return "--thinking off was ignored: the model's replies have reasoning in them"
        budget = settings.thinking_budget
        if budget and tokens > 1.25 * budget + 32 and settings.backend not in _STRICT_PROVIDERS:
            return (
                f"--thinking-budget {budget} was ignored: a reply reasoned for {tokens} tokens or "
                "more. vLLM honours it only with a --reasoning-parser"
            )
        return self.fault_so_far() if self._replies >= _ENOUGH_REPLIES else None

    def fault_so_far(self) -> str | None:
        settings = self._settings
        expected = settings.asks_to_think and settings.backend not in _STRICT_PROVIDERS
        if expected and self._replies and not self._any_reasoning:
            return (
                "--thinking, --reasoning-effort or --thinking-budget was ignored: no reply has any "
                "reasoning. Can this model, with this chat template, think?"
            )
        return None
