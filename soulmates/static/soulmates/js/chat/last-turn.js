// Regenerate, edit and undo, which apply to the last turn alone.
import { api } from "../api.js";
import { $, ask, reporting } from "../dom.js";
import { newKey } from "./conversation.js";

export function offerLastTurn(last) {
  const played = last?.kind === "chat";
  $("#last-turn").hidden = !last || last.kind === "greeting";
  $("#regenerate").hidden = $("#edit-last").hidden = !played;
}

export function lastTurnTools(soulmateId, conversation) {
  const lastTurn = () => {
    const { turnId } = conversation.last;
    const asked = conversation.transcript.rows.find((row) => row.turnId === turnId && row.speaker === "USER");
    return { turnId, words: asked?.message ?? "" };
  };
  const regenerate = ({ turnId, words }, userMessage) => {
    const call = { path: "chat/regenerate/stream", body: { soulmateId, turnId, userMessage }, key: newKey() };
    return conversation.replace(call, userMessage ?? words, turnId);
  };
  let editedTurnId;

  async function edit() {
    const [turn, box] = [lastTurn(), $("#edit textarea")];
    if (editedTurnId !== turn.turnId) box.value = turn.words; // an edit that failed is still there
    editedTurnId = turn.turnId;
    if (await ask("edit")) await regenerate(turn, box.value);
  }

  async function undo() {
    const { turnId, words } = lastTurn();
    if (!(await ask("undo"))) return;
    await api("DELETE", `soulmates/${soulmateId}/chat/last?turnId=${turnId}`);
    conversation.composer.giveBack(words);
    conversation.composer.focus();
    await conversation.open();
  }

  $("#regenerate").onclick = () => regenerate(lastTurn());
  $("#edit-last").onclick = edit;
  $("#undo-last").onclick = reporting(undo);
}
