// What a player can do with any one message.
import { api } from "../api.js";
import { $, $$, ask, copy, fill, reporting, text, toast } from "../dom.js";
import { rowOf } from "./message.js";

const isStoredReply = (row) => row.speaker === "AI" && Boolean(row.turnId);

async function report({ turnId }) {
  const form = $("#report form");
  form.reset();
  if (!(await ask("report"))) return;
  await api("POST", "reports", { turnId, reason: form.elements.reason.value });
  toast(text("reported"));
}

/** Each action is `{offered(row), run(row)}`, under the value of its button. */
export function messageMenu(more = {}) {
  const actions = {
    copy: { offered: () => true, run: (row) => copy(row.message) },
    report: { offered: isStoredReply, run: report },
    ...more,
  };
  const choose = (row) => {
    const menu = fill($("#message-menu"), { text: row.message });
    for (const button of $$(".menu button", menu)) button.hidden = !actions[button.value].offered(row);
    return ask("message-menu");
  };
  const act = reporting(async (name, row) => actions[name === "menu" ? await choose(row) : name]?.run(row));
  $(".messages").addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    if (button) act(button.dataset.action, rowOf(button.closest(".message")));
  });
}
