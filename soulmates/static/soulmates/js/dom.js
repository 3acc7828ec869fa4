// Building blocks for the pages. Text only ever goes in as text.
const TOAST_MS = 4000;

export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];
export const slot = (name, root) => $(`[data-slot="${name}"]`, root);

/** A translated text from the page's #texts, with its {placeholders} filled. */
export function text(name, values = {}) {
  const source = $(`[data-text="${name}"]`, $("#texts").content).textContent;
  return source.replace(/\{(\w+)\}/g, (whole, key) => values[key] ?? whole);
}

export function fill(root, values) {
  for (const [name, value] of Object.entries(values)) slot(name, root).textContent = value;
  return root;
}

/** A copy of a <template>, with its slots filled. */
export const stamp = (id, values = {}) =>
  fill(document.importNode($(`template#${id}`).content.firstElementChild, true), values);

export const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

export function toast(message) {
  const shown = element("p", { textContent: message });
  $(".toasts").replaceChildren(shown);
  setTimeout(() => shown.remove(), TOAST_MS);
}

export function showError(note, error) {
  note.textContent = error?.message ?? "";
  note.hidden = !error;
}

/** Opens a dialog. Resolves to the value of the button that closed it, which is empty for a cancel. */
export function ask(id) {
  const dialog = $(`dialog#${id}`);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue), { once: true }));
}

/** Wraps a handler so that its failure is shown. */
export const reporting =
  (work) =>
  async (...values) => {
    try {
      await work(...values);
    } catch (error) {
      toast(error.message);
    }
  };

/** Runs one submission at a time, and shows its failure in the form's alert, leaving what was typed. */
export function onSubmit(form, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    const alert = $('[role="alert"]', form);
    form.ariaBusy = "true";
    showError(alert, null);
    try {
      await work(form.elements);
    } catch (error) {
      showError(alert, error);
      alert.scrollIntoView({ block: "nearest" });
    }
    form.ariaBusy = "false";
  });
}

export async function copy(words) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(words);
  } else {
    // Without HTTPS, as on a home network, only the older way exists.
    const put = (event) => {
      event.clipboardData.setData("text/plain", words);
      event.preventDefault();
    };
    document.addEventListener("copy", put, { once: true });
    document.execCommand("copy");
  }
  toast(text("copied"));
}
