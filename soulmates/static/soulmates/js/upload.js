// Sends a file to the API.
import { ApiError, Unreachable, csrfToken, unwrap } from "./api.js";
import { $, showError, text } from "./dom.js";

export function checkSize(file, maxBytes) {
  if (file.size > maxBytes) throw new ApiError({ message: text("too-large", { size: maxBytes / 2 ** 20 }) });
}

/** By XMLHttpRequest, since fetch doesn't tell how far an upload has come. */
export async function upload(path, file, onProgress) {
  const request = Object.assign(new XMLHttpRequest(), { responseType: "json" });
  const body = new FormData();
  body.append("file", file);
  await new Promise((resolve, reject) => {
    request.open("POST", `/api/${path}`);
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = ({ loaded, total }) => onProgress?.(loaded / total);
    request.onload = resolve;
    request.onerror = () => reject(new Unreachable());
    request.send(body);
  });
  return unwrap(request.response);
}

/** Drives parts/upload.html. `work` gets a function that uploads the chosen file, and one that shows progress. */
export function onFileChosen(work) {
  const box = $(".upload");
  const [input, bar, status, alert] = ["input", "progress", '[role="status"]', '[role="alert"]'].map((part) =>
    $(part, box),
  );
  const show = (message, share) => {
    status.textContent = message;
    bar.hidden = share === undefined;
    bar.value = share ?? 0;
  };
  async function take() {
    const [file] = input.files;
    if (!file) return;
    input.disabled = true;
    showError(alert, null);
    try {
      checkSize(file, box.dataset.maxBytes);
      await work((path) => upload(path, file, (share) => show(text("uploading"), share)), show);
    } catch (error) {
      show("");
      showError(alert, error);
    }
    input.disabled = false;
    input.value = "";
  }
  input.addEventListener("change", take);
  take(); // a file may have been chosen while this script was loading
}
