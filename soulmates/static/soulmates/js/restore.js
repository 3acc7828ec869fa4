// The offer to rebuild a memory that the cleanup took (parts/restore.html).
import { api } from "./api.js";
import { $, $$, reporting } from "./dom.js";

export function offerRestore(soulmatePath, onSettled) {
  const offer = $("#restore");
  const buttons = $$("button", offer);
  const settle = reporting(async (method) => {
    await api(method, `${soulmatePath}/memory/restore`);
    offer.hidden = true;
    await onSettled();
  });
  for (const button of buttons) {
    button.addEventListener("click", async () => {
      for (const each of buttons) each.disabled = true;
      await settle(button.value);
      for (const each of buttons) each.disabled = false;
    });
  }
  return offer;
}
