import { speech } from "../actions.js";
import { $$ } from "../dom.js";
import { keepDrafts } from "../drafts.js";
import { recent } from "../times.js";

for (const time of $$("time")) time.textContent = recent(time.dateTime);
for (const preview of $$(".preview")) preview.textContent = speech(preview.textContent);
keepDrafts(
  "soulmate",
  $$("[data-conversation]").map((item) => item.dataset.conversation),
);
