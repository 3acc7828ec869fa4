import { api } from "../api.js";
import { $, $$, element, onSubmit, reporting, stamp } from "../dom.js";
import { onEnter } from "../enter.js";
import { checkSize, upload } from "../upload.js";

const form = $("#builder");
const face = form.elements.face;
let id = form.dataset.soulmate;
let picture;

function addOwnWord(input) {
  const word = input.value.trim();
  input.value = "";
  if (!word) return;
  const offered = $$('[type="checkbox"]', input.parentElement).find((box) => box.value === word);
  if (offered) {
    offered.checked = true;
    return;
  }
  const chip = stamp("chip", { word });
  $("input", chip).value = word;
  input.before(chip);
}

function read() {
  const fields = Object.fromEntries(
    ["name", "gender", "description", "greeting"].map((name) => [name, form.elements[name].value]),
  );
  for (const group of $$("[data-traits]")) fields[group.dataset.traits] = $$(":checked", group).map((box) => box.value);
  return face.value === "own" ? fields : { ...fields, characterImageId: face.value || null };
}

// Only changes are sent, so that what this form can't show, such as a card's exact line ends, stays as it is.
let saved = id ? read() : {};
const hadPicture = face.value === "own";
const changes = () =>
  Object.fromEntries(
    Object.entries(read()).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(saved[name])),
  );

for (const input of $$(".own-word")) onEnter(input, () => addOwnWord(input));

$("#picture").onchange = reporting(({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (!file) return;
  checkSize(file, form.dataset.maxBytes);
  picture = file;
  $("#own-face .avatar").replaceChildren(
    element("img", { className: "photo", alt: "", src: URL.createObjectURL(file) }),
  );
  $("#own-face").hidden = false;
  face.value = "own";
});

onSubmit(form, async () => {
  $$(".own-word").forEach(addOwnWord);
  // If the picture is then refused, the next try edits this soulmate rather than making another.
  ({ id } = await (id ? api("PATCH", `soulmates/${id}`, changes()) : api("POST", "soulmates", read())));
  saved = read();
  if (face.value === "own" && picture) await upload(`soulmates/${id}/portrait`, picture);
  if (face.value !== "own" && hadPicture) await api("DELETE", `soulmates/${id}/portrait`);
  location.assign(`/soulmates/${id}/`);
});
