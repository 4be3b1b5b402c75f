"""Function calling with crop and zoom, which we run for the model."""

from PIL import Image
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from vlmbias.core.errors import causes
from vlmbias.core.image import SentImage
from vlmbias.core.reply import Crop, Reply, Request, Tool, ToolCall, Turn
from vlmbias.core.threads import in_thread
from vlmbias.prompts.asking import Asking, concluded
from vlmbias.sources.image_cache import keep

MOST_TOOL_TURNS = 4
_MOST_CALLS_A_TURN = 4
_SMALLEST_SIDE = 4

_Box = tuple[float, float, float, float]


class _CropArguments(BaseModel):
    """Look closer at a rectangle of the image, given in pixels from its top left corner."""

    model_config = ConfigDict(allow_inf_nan=False)
    left: float
    top: float
    right: float
    bottom: float

    def box(self, image: SentImage) -> _Box:
        return self.left, self.top, self.right, self.bottom


class _ZoomArguments(BaseModel):
    """Magnify the image around a point, given in pixels from its top left corner."""

    model_config = ConfigDict(allow_inf_nan=False)
    x: float
    y: float
    factor: float = Field(ge=1, le=16)

    def box(self, image: SentImage) -> _Box:
        across, down = image.width / self.factor / 2, image.height / self.factor / 2
        return self.x - across, self.y - down, self.x + across, self.y + down


_ARGUMENTS: dict[str, type[_CropArguments | _ZoomArguments]] = {
    "crop": _CropArguments,
    "zoom": _ZoomArguments,
}


async def with_tools(asking: Asking) -> Reply:
    image = asking.image
    tools = tuple(Tool(n, a.__doc__ or "", a.model_json_schema()) for n, a in _ARGUMENTS.items())
    offer = f"The image is {image.width} by {image.height} pixels. You may crop it or zoom in. "
    turns: list[Turn | Reply] = [Turn(offer + asking.case.prompt, image)]
    replies: list[Reply] = []
    crops: list[Crop] = []
    while True:
        may_call = len(replies) < MOST_TOOL_TURNS
        reply = await asking.send(Request(tuple(turns), tools, may_call))
        replies.append(reply)
        if reply.cut_off or not (reply.tool_calls and may_call):
            calls = sum(len(each.tool_calls) for each in replies)
            # Words beside a call that we no longer run are a plan, and no answer.
            unfinished = reply.refused or bool(reply.tool_calls)
            return concluded(replies, crops=tuple(crops), calls_made=calls, refused=unfinished)
        turns.append(reply)
        for index, call in enumerate(reply.tool_calls):
            allowed = index < _MOST_CALLS_A_TURN
            seen = await in_thread(_run, call, image) if allowed else "too many calls at once"
            if isinstance(seen, Crop):
                crops.append(seen)
                turns.append(Turn(f"This is {list(seen.box)}, enlarged.", seen.image, call.id))
            else:
                turns.append(Turn(f"Error: {seen}.", call_id=call.id))


def _run(call: ToolCall, image: SentImage) -> Crop | str:
    """The crop, or what was wrong with the call."""
    if call.name not in _ARGUMENTS:
        return f"the tools are {' and '.join(_ARGUMENTS)}"
    try:
        asked = _ARGUMENTS[call.name].model_validate_json(call.arguments).box(image)
    except ValidationError as error:
        return "; ".join(f"{name or 'arguments'}: {cause}" for name, cause in causes(error))
    limits = (image.width, image.height) * 2
    left, top, right, bottom = (
        round(min(max(v, 0), m)) for v, m in zip(asked, limits, strict=True)
    )
    if min(right - left, bottom - top) < _SMALLEST_SIDE:
        return f"that leaves too little of the {image.width} by {image.height} image"
    scale = min(image.width / (right - left), image.height / (bottom - top))
    size = round((right - left) * scale), round((bottom - top) * scale)
    with Image.open(image.path) as whole:
        part = whole.convert("RGB").resize(
            size, Image.Resampling.LANCZOS, (left, top, right, bottom)
        )
    return Crop(box=(left, top, right, bottom), image=keep(part))
