// The editor: a transparent text area over a coloured copy of its text, which wraps in just the same way.
// So typing, selection, undo, input methods and screen readers are all the browser's own.

import { h, show } from "./dom.js";
import { commentMark, tokens } from "./syntax.js";

const INDENT = "  ";

export const coloured = (language, line) =>
  tokens(language, line).map(({ kind, text }) => (kind ? h(`span.t-${kind}`, text) : text));

export class Editor {
  #lines = [];
  #marked = [];

  constructor({ language, name, text }, onChange) {
    this.language = language;
    this.copy = h(".copy", { "aria-hidden": true });
    this.area = h("textarea", {
      "aria-label": name,
      spellcheck: "false",
      autocapitalize: "off",
      oninput: () => {
        this.#paint();
        onChange(this.area.value);
      },
      onkeydown: (event) => this.#press(event),
      // It is as tall as its text, and scrolls only for the moment before the copy has grown.
      onscroll: () => this.area.scrollTo(0, 0),
    });
    this.element = h(".editor", h(".sheet", this.copy, this.area));
    this.set(text);
  }

  set(text) {
    this.area.value = text;
    this.area.setSelectionRange(0, 0);
    this.#paint();
  }

  /** Draws again only the lines between those that are the same at each end. */
  #paint() {
    this.mark([]);
    const [old, lines] = [this.#lines, this.area.value.split("\n")];
    const most = Math.min(old.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < most && old[head] === lines[head]) head++;
    while (head + tail < most && old.at(-1 - tail) === lines.at(-1 - tail)) tail++;
    const rows = [...this.copy.children];
    rows.slice(head, old.length - tail).forEach((row) => row.remove());
    const fresh = new DocumentFragment();
    for (const line of lines.slice(head, lines.length - tail)) fresh.append(h(".line", coloured(this.language, line)));
    this.copy.insertBefore(fresh, rows[old.length - tail] ?? null);
    this.#lines = lines;
  }

  /** Underlines the first diagnostic of each line. */
  mark(diagnostics) {
    for (const [row, text] of this.#marked.splice(0)) show(row, coloured(this.language, text)).className = "line";
    for (const diagnostic of diagnostics) {
      const [row, text] = [this.copy.children[diagnostic.line - 1], this.#lines[diagnostic.line - 1]];
      if (!row || row.classList.length > 1) continue;
      const [from, to] = extent(text, diagnostic);
      let at = 0;
      const split = ({ kind, text: piece }) => {
        const [start, end] = [from - at, to - at].map((offset) => Math.max(offset, 0));
        at += piece.length;
        return h(`span.t-${kind}`, piece.slice(0, start), piece.slice(start, end) && h("u", piece.slice(start, end)), piece.slice(end));
      };
      show(row, tokens(this.language, text).map(split)).classList.add(diagnostic.severity);
      this.#marked.push([row, text]);
    }
  }

  /** Selects a diagnostic's place, or with no `column` a whole line. */
  reveal(place) {
    const at = Math.min(place.line, this.#lines.length) - 1;
    const start = this.#lines.slice(0, at).reduce((sum, line) => sum + line.length + 1, 0);
    const [from, to] = place.column ? extent(this.#lines[at], place) : [0, this.#lines[at].length];
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(start + from, start + to);
    this.copy.children[at].scrollIntoView({ block: "center" });
  }

  /** Tab is left to move the focus. */
  #press(event) {
    if (event.isComposing || event.altKey) return;
    const { value, selectionStart: start, selectionEnd: end } = this.area;
    const lineStart = start && value.lastIndexOf("\n", start - 1) + 1;
    const before = value.slice(lineStart, start);
    const isCommand = event.ctrlKey || event.metaKey;
    if (isCommand && ["]", "[", "/"].includes(event.key)) {
      const last = (value + "\n").indexOf("\n", Math.max(start, end - 1));
      const text = this.#shifted(event.key, value.slice(lineStart, last).split("\n")).join("\n");
      this.#replace(lineStart, last, text);
      this.area.setSelectionRange(lineStart + (start === end ? text.length : 0), lineStart + text.length);
    } else if (!isCommand && event.key === "Enter") {
      const opens = this.language === "pddl" ? before.split("(").length > before.split(")").length : /[{[(]\s*$/.test(before);
      this.#replace(start, end, "\n" + before.match(/^\s*/)[0] + (opens ? INDENT : ""));
    } else if (!isCommand && event.key === "}" && /^ {2,}$/.test(before)) {
      this.#replace(start - INDENT.length, end, "}");
    } else {
      return;
    }
    event.preventDefault();
  }

  #shifted(key, lines) {
    if (key === "]") return lines.map((line) => INDENT + line);
    if (key === "[") return lines.map((line) => line.replace(/^( {1,2}|\t)/, ""));
    const mark = commentMark(this.language);
    const isComment = lines.every((line) => !line.trim() || line.trimStart().startsWith(mark));
    return lines.map((line) => (isComment ? line.replace(RegExp(`${mark} ?`), "") : line.replace(/\S/, `${mark} $&`)));
  }

  /** `execCommand` is deprecated, but nothing else edits a text area and keeps its undo history. */
  #replace(start, end, text) {
    this.area.setSelectionRange(start, end);
    if (document.execCommand("insertText", false, text)) return;
    this.area.setRangeText(text, start, end, "end");
    this.area.dispatchEvent(new Event("input"));
  }
}

/** In UTF-16 units, where a diagnostic counts characters. Its length is that of the carets under it. */
function extent(line, { column, rendered }) {
  const length = rendered?.match(/^[ \t|]*(\^+)/m)?.[1].length ?? 1;
  const characters = [...line];
  const first = Math.max(Math.min(column, characters.length) - 1, 0);
  return [first, first + length].map((end) => characters.slice(0, end).join("").length);
}
