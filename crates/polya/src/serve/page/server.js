// Requests to polya, and one poll for the state of all its jobs.

import { warn } from "./dom.js";
import { read, write } from "./store.js";

const BUSY_POLL = 200;
const IDLE_POLL = 2000;
const GONE = "polya does not answer. Start `polya serve` again, and open the address that it prints. Your work is kept.";

/** Moves the token out of the address, so that it is in no bookmark or screenshot. */
export function takeToken() {
  const token = location.hash.match(/^#token=(\w+)$/)?.[1];
  if (!token) return;
  write("polya.token", token);
  history.replaceState(null, "", "/");
}

/** The answer's JSON. A refusal is thrown, with its `status`. */
export async function request(method, path, body, signal) {
  const headers = { authorization: `Bearer ${read("polya.token")}` };
  const response = await fetch(path, { method, headers, signal, body: JSON.stringify(body) }).catch(() => null);
  signal?.throwIfAborted();
  if (response?.ok) {
    warn("server", "");
    return response.json();
  }
  const status = response?.status ?? 0;
  const message = status === 413 ? "The text is too large for the workbench." : await (response?.text() ?? GONE);
  if (status === 0 || status === 401) warn("server", message);
  throw Object.assign(new Error(message), { status });
}

export const failure = (error) => ({ report: { status: "error", message: error.message } });

/** A call that answers at once. Whatever happens, the answer has a `report`. */
export const call = (body, signal) => request("POST", "/call", body, signal).catch(failure);

export const cancel = (id) => request("DELETE", `/jobs/${id}`).then(poll, () => {});
export const answer = (id, choice) => request("POST", `/jobs/${id}/answer`, choice).then(poll, () => {});

let listener, timer;

export function watch(newListener) {
  listener = newListener;
  poll();
}

export async function poll() {
  const jobs = await request("GET", "/jobs").catch(() => null);
  clearTimeout(timer);
  timer = setTimeout(poll, jobs?.some((job) => job.stage !== "finished") ? BUSY_POLL : IDLE_POLL);
  if (jobs) listener(jobs);
}
