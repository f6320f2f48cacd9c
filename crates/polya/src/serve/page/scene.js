// Drawing a state. Each variable's drawing is chosen by its shape alone; see `scene.rs` for the data.

import { count, h } from "./dom.js";

const MOST_ITEMS = 200;
const MOST_COLUMNS = 16;

const text = (cell) => (cell === null ? "None" : cell === true ? "True" : cell === false ? "False" : cell.text);
const isBlank = (cell) => !cell || cell.number === 0;
const fraction = ({ cell, range }) => (cell && range?.high > range?.low ? (cell.number - range.low) / (range.high - range.low) : 0);
const chip = (label, entry, is = {}) => h("span.chip", { is: { marked: entry?.isMarked, ...is } }, label);
const capped = (items, draw) =>
  [items.slice(0, MOST_ITEMS).map(draw), items.length > MOST_ITEMS && h("small", `and ${items.length - MOST_ITEMS} more`)];

/** One entry, in a line. */
function value(entry, { kind, places }) {
  const { cell, range, isMarked } = entry;
  if (cell?.items) {
    return h(".chips", cell.items.length > 0 ? capped(cell.items, (item) => chip(item, entry)) : chip("empty", entry, { off: true }));
  }
  if (kind === "member" && places.length <= 6 && cell) {
    return h(".chips", places.map((place) => (place === cell.text ? chip(place, entry, { on: true }) : chip(place, null, { off: true }))));
  }
  const gauge = range && h(".gauge", { is: { marked: isMarked } }, h("i", { style: { width: `${100 * fraction(entry)}%` } }));
  return h(".chips", gauge, chip(text(cell), entry, { on: cell === true, off: !cell }));
}

/** Levels side by side, each as tall as its range. */
function vessels(entries) {
  const span = ({ range }) => range.high - range.low;
  const tallest = Math.max(...entries.map(span)) || 1;
  return h(".shelf", entries.map((entry) => h("figure",
    h(".vessel", { is: { marked: entry.isMarked }, style: { height: `${Math.max(130 * span(entry) / tallest, 14)}px` }, title: `At most ${entry.range.most}` },
      h("i", { style: { height: `${100 * fraction(entry)}%` } })),
    h("figcaption", h("b", text(entry.cell)), entry.keys[0]))));
}

/** Things at places. A thing that is also a place carries what is on it, which makes towers. */
function piles(entries, { places }) {
  const things = new Set(entries.map((entry) => entry.keys[0]));
  const sizes = entries.map((entry) => Number(entry.keys[0]));
  const largest = sizes.every((size) => size > 0) && Math.max(...sizes);
  const left = new Set(entries);
  const on = (place) => entries.filter((entry) => text(entry.cell) === place && left.delete(entry));
  const block = (entry) => h("span.block",
    { is: { marked: entry.isMarked }, style: largest ? { width: `${24 + 76 * entry.keys[0] / largest}px` } : null }, entry.keys[0]);
  const tower = (entry) => h(".pile", h(".towers", on(entry.keys[0]).map(tower)), block(entry));
  const grounds = [...places, "None"].filter((place) => !things.has(place));
  const isStacked = grounds.length <= places.length;
  const figures = grounds.map((place) => {
    const here = on(place);
    const pile = isStacked ? h(".towers", here.map(tower)) : h(".pile", here.map(block));
    const isWorthShowing = here.length > 0 || (place !== "None" && grounds.length <= 9);
    return isWorthShowing && h("figure.place", pile, h("figcaption", place));
  });
  // Things that are on each other in a ring stand on no ground.
  return left.size === 0 && h(".shelf.places", { style: { "--rows": Math.min(entries.length, 6) } }, figures);
}

function grid(entries, { keys: [rows, columns] }) {
  const cell = (entry) => h("td", { is: { marked: entry.isMarked, filled: !isBlank(entry.cell) } },
    entry.cell === true ? "●" : entry.cell ? entry.cell.text : "");
  const row = (name, at) => h("tr", h("th", name), entries.slice(at * columns.length, (at + 1) * columns.length).map(cell));
  return h("table.grid", h("tr", h("th"), columns.map((name) => h("th", name))), rows.map(row));
}

/** A relation, by the keys for which it holds, and those for which it has just stopped holding. */
function facts(entries) {
  const isFew = entries.length <= 8 && entries[0].keys.length === 1;
  const shown = entries.filter((entry) => entry.cell || entry.isMarked || isFew);
  const fact = (entry) => chip(entry.keys.join(", "), entry, { on: entry.cell, off: !entry.cell });
  return h(".chips", shown.length > 0 ? capped(shown, fact) : chip("none", null, { off: true }));
}

function drawing(entries, variable) {
  const { keys, kind } = variable;
  const isRow = keys.length === 1;
  const isGrid = keys.length === 2 && keys[1].length <= MOST_COLUMNS && keys[0].length <= 2 * MOST_COLUMNS;
  const isBoard = isGrid && keys.flat().every((key) => !isNaN(key));
  if (keys.length === 0) return value(entries[0], variable);
  if (isBoard || (isGrid && kind !== "truth")) return grid(entries, variable);
  if (kind === "truth") return facts(entries);
  if (isRow && variable.ranges && entries.length <= MOST_COLUMNS) return vessels(entries);
  const isPlaces = isRow && kind === "member" && entries.length <= 24 && variable.places.some(isNaN);
  const row = (entry) => [h("span.key", entry.keys.join(", ")), value(entry, {})];
  return (isPlaces && piles(entries, variable)) || h(".entries", capped(entries, row));
}

/** The cells after some frames. */
export function after(cells, frames) {
  const result = [...cells];
  for (const frame of frames) for (const [at, cell] of frame) result[at] = cell;
  return result;
}

/** The state that has these cells, with those of `frame` marked. */
export function state(scene, cells, frame = []) {
  const marked = new Set(frame.map(([at]) => at));
  let first = 0;
  const variables = scene.variables.map((variable) => {
    const combinations = variable.keys.reduce((all, names) => all.flatMap((keys) => names.map((name) => [...keys, name])), [[]]);
    const entries = combinations.map((keys, at) =>
      ({ keys, cell: cells[first + at], isMarked: marked.has(first + at), range: variable.ranges?.[at] }));
    first += entries.length;
    return entries.length > 0 && h(".variable", h("code", variable.name), drawing(entries, variable));
  });
  return h(".scene", variables, scene.left_out > 0 && h("small", `Too large to draw: ${count(scene.left_out, "variable")}.`));
}
