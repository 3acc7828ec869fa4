import { api, get } from "../api.js";
import { Conversation } from "../chat/conversation.js";
import { messageMenu } from "../chat/message-menu.js";
import { $, ask, reporting } from "../dom.js";

const page = $(".chat").dataset;
const offTheRecord = "offRecord" in page;
const listUrl = $(".back").href;
let conversationId = page.conversation;

const session = () => `chat/soulmate/sessions/${conversationId}`;
const draftName = () => (offTheRecord ? null : `quick:${conversationId}`);

/** Off the record there is no log, only what the model still remembers. */
async function readLog(query) {
  if (!conversationId) return { logs: [] };
  if (!offTheRecord) return get(`${session()}/logs`, query);
  const remembered = await get(session());
  return {
    logs: remembered.map(({ role, content }) => ({ speaker: role === "user" ? "USER" : "AI", message: content })),
  };
}

const conversation = new Conversation({
  draftName: draftName(),
  readLog,
  sending(message) {
    const mood = $('[name="mood"]:checked').value;
    return { path: "chat/soulmate/stream", body: { message, mood, conversationId, offTheRecord } };
  },
  toTurn(result, userMessage) {
    if (!conversationId) {
      conversationId = result.conversationId;
      history.replaceState(null, "", `${listUrl}${conversationId}/`);
      conversation.composer.moveDraft(draftName());
    }
    return { ...result.reply, id: result.turnId ?? undefined, userMessage, affectionDelta: 0 };
  },
});

$("#ask-delete").onclick = reporting(async () => {
  if (!(await ask("delete"))) return;
  if (conversationId) await api("DELETE", offTheRecord ? session() : `${session()}/logs`);
  conversation.composer.moveDraft(null);
  location.replace(listUrl);
});

messageMenu();
await conversation.open();
