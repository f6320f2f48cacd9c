// The user's work, in the browser's storage. Each problem has its own entry, so tabs do not overwrite each other's.

import { warn } from "./dom.js";

const VERSION = 1;
const WORK = "polya.work.";
const RESULTS = "polya.results.";
/** What could not be stored, which lasts until the page closes. */
const unsaved = new Map();

export function read(key) {
  try {
    return JSON.parse(unsaved.get(key) ?? localStorage.getItem(key));
  } catch {
    return null;
  }
}

export function write(key, value) {
  unsaved.set(key, JSON.stringify(value));
  try {
    localStorage.setItem(key, unsaved.get(key));
    return unsaved.delete(key);
  } catch {
    erase(key, key.startsWith(RESULTS));
    return false;
  }
}

function keys(prefix) {
  try {
    return Object.keys(localStorage).filter((key) => key.startsWith(prefix));
  } catch {
    return [];
  }
}

function erase(key, isWanted = true) {
  if (isWanted && keys(key).includes(key)) localStorage.removeItem(key);
}

const current = (value) => (value?.version === VERSION ? value : null);

export const load = (id) => current(read(WORK + id));
export const loadResults = (id) => current(read(RESULTS + id)) ?? { version: VERSION };
export const saveResults = (id, results) => write(RESULTS + id, results);
export const isKeyOf = (key, id) => key === WORK + id;

/** The most recently changed first. */
export function all() {
  const known = new Set([...keys(WORK), ...unsaved.keys()].filter((key) => key.startsWith(WORK)));
  return [...known].map((key) => current(read(key))).filter(Boolean).sort((a, b) => b.changed - a.changed);
}

export function save(work) {
  let isSaved = write(WORK + work.id, work);
  if (!isSaved) {
    // Results can be found again, so they make room for text.
    keys(RESULTS).forEach((key) => erase(key));
    isSaved = write(WORK + work.id, work);
  }
  warn("storage", isSaved ? "" : "The browser cannot store this work, so a reload would lose it. Download it.");
}

export function remove(id) {
  for (const key of [WORK + id, RESULTS + id]) {
    unsaved.delete(key);
    erase(key);
  }
}

/**
 * New work, or the same if it is there already. Each of `files` has a `language`, a `name` and a `text`: a space; a
 * PDDL domain and problem; or English, and then the space that it becomes.
 */
export function create(title, files, more = {}) {
  const given = files[0].language === "english" ? 1 : files.length;
  const texts = (list) => JSON.stringify(list.slice(0, given));
  const same = files[0].text && all().find((work) => texts(work.files) === texts(files));
  if (same) return same;
  const id = crypto.randomUUID().slice(0, 8);
  const work = { version: VERSION, id, title, files, tab: 0, view: "plan", jobs: {}, changed: Date.now(), ...more };
  save(work);
  return work;
}
