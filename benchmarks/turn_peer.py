# /// script
# requires-python = ">=3.11"
# dependencies = ["fastapi", "uvicorn[standard]", "langgraph", "langgraph-checkpoint-sqlite", "langchain-openai"]
# ///
"""The peer of turn.py: FastAPI and LangGraph with its stock SQLite checkpointer, a window of 20 and no auth."""

import json
import sys
from contextlib import asynccontextmanager

import uvicorn
from fastapi import FastAPI
from fastapi.responses import StreamingResponse
from langchain_core.messages import SystemMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from langgraph.graph import START, MessagesState, StateGraph
from pydantic import BaseModel

PORT, MODEL_URL, DATABASE = sys.argv[1:]
# Asks for the product's kind of reply, so that the fake sends the same chunks. They are passed on unparsed.
FORMAT = {"type": "json_schema", "json_schema": {"schema": {"type": "object", "properties": {"aiMessage": {}}}}}
model = ChatOpenAI(model="fake", base_url=MODEL_URL, api_key="none", extra_body={"response_format": FORMAT})
system = SystemMessage("너는 다정한 대화 상대다. 먼저 공감하고, 세 문장 안으로 답한다. " * 25)


async def reply(state: MessagesState) -> dict[str, object]:
    return {"messages": [await model.ainvoke([system, *state["messages"][-21:]])]}


def thread_of(soulmate_id: int) -> dict[str, object]:
    return {"configurable": {"thread_id": str(soulmate_id)}}


@asynccontextmanager
async def lifespan(app: FastAPI):
    async with AsyncSqliteSaver.from_conn_string(DATABASE) as checkpointer:
        app.state.graph = StateGraph(MessagesState).add_node(reply).add_edge(START, "reply").compile(checkpointer)
        yield


class Message(BaseModel):
    soulmateId: int
    userMessage: str


app = FastAPI(lifespan=lifespan)


@app.get("/healthz")
async def healthz() -> None:
    return None


@app.put("/history/{soulmate_id}")
async def import_history(soulmate_id: int, lines: list[str]) -> None:
    messages = [("assistant" if n % 2 else "user", line) for n, line in enumerate(lines)]
    await app.state.graph.aupdate_state(thread_of(soulmate_id), {"messages": messages}, as_node="reply")


@app.post("/api/chat/stream")
async def chat(message: Message) -> StreamingResponse:
    async def events():
        state = {"messages": [("user", message.userMessage)]}
        async for chunk, _ in app.state.graph.astream(state, thread_of(message.soulmateId), stream_mode="messages"):
            if chunk.content:
                yield f"event: delta\ndata: {json.dumps({'text': chunk.content})}\n\n"
        yield "event: done\ndata: {}\n\n"

    return StreamingResponse(events(), media_type="text/event-stream")


if __name__ == "__main__":
    uvicorn.run(app, port=int(PORT), log_level="warning")
