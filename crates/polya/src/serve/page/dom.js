// Building elements. Strings only ever become text nodes; the page's policy forbids reading any as markup.

function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (value === undefined || value === null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
    else if (name === "is") for (const entry of Object.entries(value)) element.classList.toggle(entry[0], !!entry[1]);
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of present(children)) element.append(child);
  return element;
}

const present = (children) => children.flat(Infinity).filter((child) => child || child === 0);

const builder = (create) => (selector, ...rest) => {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  element.classList.add(...classes);
  return fill(element, rest[0]?.constructor === Object ? rest.shift() : {}, rest);
};

/** `h("p.note", {title}, ...children)`. The property `is` switches classes, and false children are left out. */
export const h = builder((tag) => document.createElement(tag || "div"));
export const svg = builder((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));

/** Replaces the children. Focus and scrolling pass to the new element with the same `data-key`. */
export function show(parent, ...children) {
  const keyed = () => [...parent.querySelectorAll("[data-key]")];
  const old = new Map(keyed().map((it) => [it.dataset.key, [it.scrollLeft, it.scrollTop]]));
  const focused = parent.contains(document.activeElement) ? document.activeElement : null;
  parent.replaceChildren();
  fill(parent, {}, children);
  for (const element of keyed()) {
    if (old.has(element.dataset.key)) element.scrollTo(...old.get(element.dataset.key));
    if (element.dataset.key !== focused?.dataset.key) continue;
    element.focus({ preventScroll: true });
    if (element.type === "text") element.setSelectionRange(focused.selectionStart, focused.selectionEnd);
  }
  return parent;
}

const ICONS = {
  first: "M4 3v10M12 3L7 8l5 5",
  back: "M10 3L5 8l5 5",
  next: "M6 3l5 5-5 5",
  last: "M12 3v10M4 3l5 5-5 5",
  play: "M5 3l8 5-8 5z",
  pause: "M5 3v10M11 3v10",
  close: "M4 4l8 8M12 4l-8 8",
  download: "M8 2v8M5 7l3 3 3-3M3 13h10",
  theme: "M13.5 9.5A6 6 0 1 1 6.5 2.5a4.7 4.7 0 0 0 7 7z",
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": true }, svg("path", { d: ICONS[name] }));

export const iconButton = (name, label, onclick) =>
  h("button.quiet.square", { "aria-label": label, title: label, "data-key": label, onclick }, icon(name));

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

/** A message, with its `backquoted` parts set as code. */
export const prose = (text) => text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));

/** A step's text starts with a capital, unless it is a call such as `fill(drum)`. */
export const sentence = (text) => (/^[^\s(]+\(/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1));

/** A fault that concerns the whole page. Each cause has one line, and an empty message clears it. */
export function warn(cause, message) {
  const banner = document.getElementById("banner");
  const old = banner.querySelector(`.${cause}`);
  if (old?.dataset.message === message) return;
  old?.remove();
  if (message) banner.append(h(`p.${cause}`, { "data-message": message }, prose(message)));
}
