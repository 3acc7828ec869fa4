import { api, get } from "../api.js";
import { Conversation } from "../chat/conversation.js";
import { lastTurnTools, offerLastTurn } from "../chat/last-turn.js";
import { messageMenu } from "../chat/message-menu.js";
import { express, showsHelpline } from "../chat/message.js";
import { milestones, showAffection } from "../chat/meter.js";
import { memoryActions } from "../chat/recollection.js";
import { searchDialog } from "../chat/search.js";
import { $, ask, reporting } from "../dom.js";
import { offerRestore } from "../restore.js";

const page = $(".chat").dataset;
const soulmateId = Number(page.soulmate);
const path = `soulmates/${soulmateId}`;

const conversation = new Conversation({
  draftName: `soulmate:${page.conversation}`,
  readLog: (query) => get(`${path}/chat/logs`, query),
  sending: (userMessage) => ({ path: "chat/stream", body: { soulmateId, userMessage } }),
  pickingUp: (turnId) => ({ method: "GET", path: `${path}/turns/${turnId}/stream` }),
  onTurn(turn, reply) {
    const reached = showsHelpline(turn) ? [] : milestones(turn); // no fanfare at such a moment
    reply.append(...reached);
    showAffection(turn);
    return reached.map((milestone) => milestone.textContent);
  },
  onChange(last) {
    express($(".figure"), last?.emotion ?? "neutral");
    offerLastTurn(last);
  },
  onCaughtUp: reporting(async () => showAffection(await get(path))),
});

/** The player didn't ask for this line, so its failure is not shown. */
async function letSoulmateOpen() {
  if (!conversation.busy) await conversation.play({ path: `${path}/chat/opener` }, "").catch(() => conversation.open());
}

function erasing(dialog, method, target, leave) {
  $(`#ask-${dialog}`).onclick = reporting(async () => {
    if (!(await ask(dialog))) return;
    await api(method, target);
    conversation.composer.moveDraft(null);
    leave();
  });
}

messageMenu(memoryActions(path, conversation.transcript));
lastTurnTools(soulmateId, conversation);
searchDialog(`${path}/chat/logs`, (id) => conversation.busy || conversation.transcript.jumpTo(id));
offerRestore(path, letSoulmateOpen);
erasing("start-over", "POST", `${path}/start-over`, () => location.reload());
erasing("delete", "DELETE", path, () => location.replace($(".back").href));

if ((await conversation.open()) && "opener" in page) await letSoulmateOpen();
