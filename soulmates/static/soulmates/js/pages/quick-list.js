import { get } from "../api.js";
import { $, showError, stamp } from "../dom.js";
import { keepDrafts } from "../drafts.js";
import { recent } from "../times.js";

function render({ conversationId, firstMessage, lastActiveAt }) {
  const item = stamp("session", { text: firstMessage, when: recent(lastActiveAt) });
  $("a", item).href = `${conversationId}/`;
  return item;
}

try {
  const { sessions } = await get("chat/soulmate/sessions");
  $(".threads").append(...sessions.map(render));
  $(sessions.length ? ".threads" : "#none").hidden = false;
  keepDrafts("quick", ["", ...sessions.map((session) => session.conversationId)]);
} catch (error) {
  showError($("#problem"), error);
}
