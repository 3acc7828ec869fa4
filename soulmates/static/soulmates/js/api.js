// Calls to the JSON API, with the session's cookie.
import { text } from "./dom.js";

export class ApiError extends Error {
  constructor({ message, status, code, fields, notices = [] }) {
    super(fields ? Object.values(fields).join(" ") : message);
    Object.assign(this, { status, code, notices });
  }
}

/** No answer came, so the request may or may not have been carried out. */
export class Unreachable extends ApiError {
  constructor() {
    super({ message: text("offline") });
  }
}

export const csrfToken = () => document.cookie.match(/(?:^|; )csrftoken=([^;]*)/)?.[1] ?? "";

export async function request(method, path, { body, key, signal } = {}) {
  const headers = {
    "X-CSRFToken": csrfToken(),
    "Content-Type": "application/json",
    ...(key && { "Idempotency-Key": key }),
  };
  try {
    return await fetch(`/api/${path}`, { method, headers, signal, body: body && JSON.stringify(body) });
  } catch {
    throw new Unreachable();
  }
}

/** Anything but the envelope comes from a proxy, or from a connection that broke. */
export function unwrap(envelope) {
  if (envelope?.success) return envelope.data;
  throw envelope?.error ? new ApiError(envelope.error) : new Unreachable();
}

export const dataOf = async (response) => unwrap(await response.json().catch(() => null));
export const api = async (method, path, body) => dataOf(await request(method, path, { body }));
export const get = (path, query) => api("GET", query ? `${path}?${new URLSearchParams(query)}` : path);
