// Reads a reply from Server-Sent Events.
import { ApiError, Unreachable, dataOf, request } from "../api.js";

const SILENCE_MS = 40_000; // the server says something every 15 s
const RETRY_PAUSES_MS = [300, 1000, 2000, 4000];

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Resolves to the finished turn. `onText` gets the whole text so far.
 * A call that is safe to repeat, because it has a key or only reads, is repeated when the connection drops.
 */
export async function streamReply(call, onText, onDrop) {
  for (const ms of call.key || call.method === "GET" ? RETRY_PAUSES_MS : []) {
    try {
      return await readOnce(call, onText);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      onDrop();
      await pause(ms);
    }
  }
  return readOnce(call, onText);
}

async function readOnce({ method = "POST", path, body, key }, onText) {
  const connection = new AbortController();
  let watchdog;
  const stillThere = () => {
    clearTimeout(watchdog);
    watchdog = setTimeout(() => connection.abort(), SILENCE_MS);
  };
  try {
    stillThere();
    const response = await request(method, path, { body, key, signal: connection.signal });
    if (!response.headers.get("Content-Type")?.startsWith("text/event-stream")) return await dataOf(response);
    let said = "";
    for await (const [name, data] of events(response, stillThere)) {
      if (name === "done") return data;
      if (name === "error") throw new ApiError(data);
      said = name === "delta" ? said + data.text : "";
      onText(said);
    }
    throw new Unreachable();
  } finally {
    clearTimeout(watchdog);
  }
}

async function* events(response, onBytes) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  while (true) {
    const { value, done } = await reader.read().catch(() => ({ done: true }));
    if (done) return;
    onBytes();
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}
