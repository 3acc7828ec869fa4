// A soulmate's memory, from inside the chat: actions for the message menu.
import { api, get } from "../api.js";
import { $, ask, slot, stamp, text, toast } from "../dom.js";
import { quoted, rowOf } from "./message.js";

export function memoryActions(path, transcript) {
  async function showGiven({ turnId }) {
    const { facts, messages, summary } = await get(`${path}/turns/${turnId}/memory`);
    const dialog = $("#given");
    const items = [
      ...facts.map((fact) => stamp("given-fact", { text: fact.text })),
      ...messages.map((row) => quoted("given-message", row)),
    ];
    $("ul", dialog).replaceChildren(...items);
    slot("summary", dialog).hidden = !summary;
    slot("nothing", dialog).hidden = summary || items.length > 0;
    dialog.showModal();
  }

  async function forget({ turnId }) {
    if (!(await ask("forget-turn"))) return;
    await api("DELETE", `${path}/turns/${turnId}/memory`);
    for (const message of transcript.ofTurn(turnId)) {
      rowOf(message).forgotten = true;
      message.classList.add("forgotten");
    }
    toast(text("forgotten"));
  }

  return {
    given: { offered: (row) => row.speaker === "AI" && ["chat", "opener"].includes(row.kind), run: showGiven },
    forget: { offered: (row) => row.outcome === "ok" && !row.forgotten, run: forget },
  };
}
