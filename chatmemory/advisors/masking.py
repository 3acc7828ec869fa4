from dataclasses import replace

from chatmemory.advisors.base import Advisor
from chatmemory.chat import ChatRequest, Next, Stream
from chatmemory.masking import mask


class MaskingAdvisor(Advisor):
    """Masks what the caller supplies. What inner advisors add comes from memory, which masks on the way in."""

    order = 200
    in_background = True

    def around(self, request: ChatRequest, call: Next) -> Stream:
        return call(masked(request))


def masked(request: ChatRequest) -> ChatRequest:
    text = mask(request.text)
    request.context.masked = text != request.text
    return replace(
        request,
        text=text,
        system=mask(request.system),
        notes=tuple(map(mask, request.notes)),
        history=tuple(replace(message, content=mask(message.content)) for message in request.history),
        user_name=mask(request.user_name),
        assistant_name=mask(request.assistant_name),
    )
