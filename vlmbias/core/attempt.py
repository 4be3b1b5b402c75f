"""One asking of one case, as it is stored the moment it ends."""

from vlmbias.core.base import Stored
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Reply


class Attempt(Stored):
    id: str
    draw: int = 0
    image: SentImage | None = None
    twin_image: SentImage | None = None
    reply: Reply | None = None
    error: str | None = None
