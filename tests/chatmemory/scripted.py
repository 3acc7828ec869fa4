from chatmemory.chat import ChatRequest, Delta, Reply, Reset
from chatmemory.providers.base import Completion, Provider


class Scripted(Provider):
    """Each call plays the next script: a list of text pieces, exceptions to raise, or a Completion."""

    model = "scripted"

    def __init__(self, *scripts):
        self.scripts, self.prompts = list(scripts), []

    async def stream(self, prompt):
        self.prompts.append(prompt)
        script = self.scripts.pop(0) if self.scripts else ["Fine."]
        for item in script:
            if isinstance(item, Exception):
                raise item
            yield item
        if not script or not isinstance(script[-1], Completion):
            yield Completion(prompt_tokens=10, completion_tokens=2)

    @property
    def sent(self):
        return [(message.role, message.content) for message in self.prompts[-1].messages]


def ask(text="Hi", **fields):
    return ChatRequest(**{"conversation_id": "c", "text": text} | fields)


async def watch(client, request):
    """Returns the reply, the text on the screen at the end, and all text that was ever on it."""
    screen, ever = "", []
    async for event in client.stream(request):
        if isinstance(event, Reply):
            reply = event
        elif isinstance(event, Reset):
            screen = ""
        elif isinstance(event, Delta):
            screen += event.text
            ever.append(screen)
    return reply, screen, ever
