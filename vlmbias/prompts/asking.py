"""What a way of asking is given."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from vlmbias.core.case import Case
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Reply, Request, Tokens, Turn


@dataclass(frozen=True)
class Asking:
    case: Case
    image: SentImage
    examples: Sequence[tuple[Case, SentImage]]
    send: Callable[[Request], Awaitable[Reply]]

    async def say(self, *turns: Turn | Reply) -> Reply:
        return await self.send(Request(turns))


def concluded(replies: Sequence[Reply], **more: object) -> Reply:
    """The last reply, which is graded, with what the whole conversation cost."""
    return replies[-1].model_copy(
        update={
            "earlier": tuple(reply.text for reply in replies[:-1] if reply.text),
            "tokens": sum((reply.tokens for reply in replies), Tokens()),
            "seconds": sum(reply.seconds for reply in replies),
            "reused": all(reply.reused for reply in replies),
            "tool_calls": (),
            "verbatim": None,
            **more,
        }
    )
