import { api, get } from "../api.js";
import { quoted } from "../chat/message.js";
import { $, $$, ask, onSubmit, reporting, showError, stamp, text, toast } from "../dom.js";
import { offerRestore } from "../restore.js";
import { date } from "../times.js";

const PAGE = 10;
const TYPING_PAUSE_MS = 250;
const path = `soulmates/${$("[data-soulmate]").dataset.soulmate}`;
const finder = $("#find input");
const summary = $("#summary textarea");
const offer = offerRestore(path, load);
let facts = [];
let editing;
let latestQuery;

const wanted = () => finder.value.trim().normalize();

async function load() {
  try {
    const [memory] = await Promise.all([get(`${path}/memory`), showMessages()]);
    facts = memory.facts;
    summary.defaultValue = memory.summary; // leaves a correction that is being typed
    offer.hidden = !memory.restorable;
    $("#indexing").hidden = !memory.indexing;
    showFacts();
    showError($("#problem"), null);
  } catch (error) {
    showError($("#problem"), error);
  }
}

const forgetting = reporting(async (dialog, target) => {
  if (!(await ask(dialog))) return;
  await api("DELETE", `${path}/${target}`);
  summary.form.reset();
  toast(text("forgotten"));
  await load();
});

function showFacts() {
  const words = wanted().toLowerCase();
  const shown = facts.filter((fact) => `${fact.text}\n${fact.quote}`.toLowerCase().includes(words));
  $("#facts").replaceChildren(...shown.toSorted((a, b) => b.pinned - a.pinned || b.id - a.id).map(renderFact));
  $("#no-facts").hidden = facts.length > 0;
  $("#no-matching-facts").hidden = shown.length > 0 || facts.length === 0;
}

function renderFact(fact) {
  const item = stamp("fact", { text: fact.text, quote: fact.quote, when: fact.saidAt ? date(fact.saidAt) : "" });
  const [pin, edit, remove] = $$("button", item);
  $("blockquote", item).hidden = !fact.quote;
  $("q", item).hidden = fact.quote === fact.text;
  pin.ariaPressed = fact.pinned;
  pin.onclick = reporting(async () => {
    Object.assign(fact, await api("PATCH", `${path}/memory/facts/${fact.id}`, { pinned: !fact.pinned }));
    pin.ariaPressed = fact.pinned;
  });
  edit.onclick = () => {
    editing = fact;
    $("#edit-fact textarea").value = fact.text;
    $("#edit-fact").showModal();
  };
  remove.onclick = () => forgetting("delete-fact", `memory/facts/${fact.id}`);
  return item;
}

async function showMessages(query = { search: wanted() }) {
  latestQuery = query;
  const { logs, hasMore } = await get(`${path}/chat/logs`, { size: PAGE, ...query });
  if (query !== latestQuery) return;
  const list = $("#messages");
  if (!query.before) list.replaceChildren();
  list.append(
    ...logs
      .filter((row) => row.outcome === "ok")
      .reverse()
      .map(renderMessage),
  );
  $("#no-messages").hidden = list.childElementCount > 0;
  $("#more").hidden = !hasMore;
  $("#more").onclick = reporting(() => showMessages({ ...query, before: logs[0].id }));
}

function renderMessage(row) {
  const item = quoted("message", row);
  item.classList.toggle("forgotten", row.forgotten);
  $("button", item).onclick = () => forgetting("forget-turn", `turns/${row.turnId}/memory`);
  return item;
}

let typing;
finder.oninput = () => {
  showFacts();
  clearTimeout(typing);
  typing = setTimeout(
    reporting(() => showMessages()),
    TYPING_PAUSE_MS,
  );
};

onSubmit($("#add-fact"), async (fields) => {
  await api("POST", `${path}/memory/facts`, { text: fields.text.value });
  fields.text.value = finder.value = "";
  await load();
});
onSubmit($("#edit-fact form"), async (fields) => {
  await api("PATCH", `${path}/memory/facts/${editing.id}`, { text: fields.text.value });
  $("#edit-fact").close();
  await load();
});
onSubmit(summary.form, async () => {
  summary.defaultValue = (await api("PUT", `${path}/memory/summary`, { text: summary.value })).text;
  summary.form.reset();
  toast(text("saved"));
});
$("#ask-forget-all").onclick = () => forgetting("forget-all", "memory");

await load();
