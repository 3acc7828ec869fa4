"""The wire formats of the two vendors."""

import json

PROMPT_TOKENS, COMPLETION_TOKENS = 50, 10
SIGNATURE = "c2lnbmVk/+8="


class OpenAI:
    last_line = "data: [DONE]"

    def read(self, call):
        call.messages = [(message["role"], message.get("content") or "") for message in call.body["messages"]]
        call.schema = call.body.get("response_format", {}).get("json_schema", {}).get("schema")
        call.tools = [tool["function"]["name"] for tool in call.body.get("tools", [])]

    def complaint(self, call):
        asked = [tool["id"] for message in call.body["messages"] for tool in message.get("tool_calls", [])]
        answered = [message["tool_call_id"] for message in call.body["messages"] if message["role"] == "tool"]
        return None if asked == answered else "every call needs its result"

    def opening(self):
        return [self._chunk({"role": "assistant", "content": None})]

    def text(self, piece):
        return self._chunk({"content": piece})

    def tool_calls(self, tools):
        for index, (name, arguments) in enumerate(tools):
            first = {"index": index, "id": f"call_{index}", "type": "function", "function": {"name": name}}
            yield self._chunk({"tool_calls": [first]})
            for character in json.dumps(arguments, ensure_ascii=False):
                yield self._chunk({"tool_calls": [{"index": index, "function": {"arguments": character}}]})

    def refusal(self):
        return [self._chunk({"refusal": "I can't help with that."}), *self.closing("stop", tools=False)]

    def closing(self, end, tools):
        reason = "tool_calls" if tools else {"safety": "content_filter"}.get(end, end)
        usage = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
        return [self._chunk({"content": ""}, reason), self._chunk({}) | {"choices": [], "usage": usage}]

    def whole(self, content):
        choice = {"index": 0, "message": {"role": "assistant", "content": content}, "finish_reason": "stop"}
        return self._chunk({}) | {"object": "chat.completion", "choices": [choice]}

    def _chunk(self, delta, reason=None):
        choices = [{"index": 0, "delta": delta, "finish_reason": reason}]
        return {"id": "fake", "object": "chat.completion.chunk", "created": 0, "model": "fake", "choices": choices}


class Gemini:
    last_line = None

    def read(self, call):
        if system := call.body.get("systemInstruction"):
            call.messages.append(("system", system["parts"][0]["text"]))
        for content in call.body["contents"]:
            results = [part["functionResponse"] for part in content["parts"] if "functionResponse" in part]
            text = "".join(part.get("text", "") for part in content["parts"])
            role = "assistant" if content["role"] == "model" else content["role"]
            call.messages += [("tool", result["response"]["output"]) for result in results] or [(role, text)]
        call.schema = call.body.get("generationConfig", {}).get("responseJsonSchema")
        call.tools = [each["name"] for tool in call.body.get("tools", []) for each in tool["functionDeclarations"]]

    def complaint(self, call):
        for content in call.body["contents"]:
            calls = [part for part in content["parts"] if "functionCall" in part]
            if calls and not calls[0].get("thoughtSignature"):
                return "a thought signature is missing"
        return "unknown keyword maxLength" if '"maxLength"' in json.dumps(call.schema) else None

    def opening(self):
        return []

    def text(self, piece):
        return self._chunk([{"text": piece}])

    def tool_calls(self, tools):
        for index, (name, arguments) in enumerate(tools):
            signature = {} if index else {"thoughtSignature": SIGNATURE}
            yield self._chunk([{"functionCall": {"name": name, "args": arguments}} | signature])

    def refusal(self):
        return [{"promptFeedback": {"blockReason": "PROHIBITED_CONTENT"}}]

    def closing(self, end, tools):
        reason = {"stop": "STOP", "length": "MAX_TOKENS", "safety": "SAFETY"}[end]
        usage = {"promptTokenCount": PROMPT_TOKENS, "candidatesTokenCount": COMPLETION_TOKENS}
        return [self._chunk([{"text": ""}], finishReason=reason) | {"usageMetadata": usage}]

    def whole(self, content):
        return self._chunk([{"text": content}], finishReason="STOP")

    def _chunk(self, parts, **more):
        return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}
