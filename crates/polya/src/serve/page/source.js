// The left pane: the text, its diagnostics, and the button that solves it.

import { count, h, iconButton, prose, show } from "./dom.js";
import { Editor } from "./editor.js";
import { checkbox, select, tabs } from "./parts.js";
import { reading } from "./reading.js";
import { call } from "./server.js";
import * as store from "./store.js";

const LINT_DELAY = 250;
const MOST_LISTED = 50;

export class SourcePane {
  #timer;
  #linting;
  #followed;
  /** The last lint's report, with `tab` on each diagnostic that is in one of the editors. */
  #report = null;

  constructor(bench) {
    this.bench = bench;
    this.work = bench.work;
    this.reading = h(".reading.stack");
    this.editors = this.work.files.map((file) => (file.language === "english" ? null : new Editor(file, this.#edit(file))));
    this.bodies = this.editors.map((editor) => editor?.element ?? this.#english(this.work.files[0]));
    this.header = h(".bar");
    this.status = h(".status", { "aria-live": "polite" });
    this.element = h(".pane", this.header, this.bodies, this.status);
  }

  #edit = (file) => (text) => {
    file.text = text;
    this.work.changed = Date.now();
    this.bench.save();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.lint(), LINT_DELAY);
  };

  #english(file) {
    const edit = this.#edit(file);
    const area = h("textarea", { "aria-label": "The problem in English", oninput: () => edit(area.value) }, file.text);
    return h(".english.panel", area, this.reading);
  }

  /** Takes the space that `english` became. If the old one was edited, it is kept as work of its own. */
  formulated(space, english) {
    const { work } = this;
    const file = work.files[1];
    if (file.text.trim() && file.text !== work.formulated) store.create(`${work.title} (edited space)`, [{ ...file }]);
    Object.assign(work, { formulated: space, read: english, problem: null });
    file.text = space;
    this.editors[1].set(space);
    this.lint();
  }

  async lint() {
    const { bench, work } = this;
    clearTimeout(this.#timer);
    this.#linting?.abort();
    const { signal } = (this.#linting = new AbortController());
    const source = bench.source();
    const sent = JSON.stringify(source);
    const answer = source.file.text.trim() ? await call({ do: "lint", source }, signal) : {};
    if (signal.aborted || sent !== JSON.stringify(bench.source())) return;
    this.#report = answer.report;
    const diagnostics = answer.report?.diagnostics ?? [];
    for (const each of diagnostics) {
      if (answer.names.includes(each.file)) each.tab = answer.names.indexOf(each.file) + bench.isEnglish;
    }
    this.editors.forEach((editor, tab) => editor?.mark(diagnostics.filter((each) => each.tab === tab)));
    if (answer.outline) {
      const { problems } = (bench.outline = answer.outline);
      if (!problems.includes(work.problem)) work.problem = problems.length > 1 ? problems[0] : null;
    }
    bench.draw();
  }

  /** Shows a tab, and selects a place in it. */
  reveal(tab, place) {
    this.work.tab = tab;
    this.bench.changed();
    if (place) this.editors[tab].reveal(place);
  }

  /** Draws the reading again if the analysis has moved on. */
  follow() {
    const { nodes, question } = this.bench.live.plan ?? {};
    const state = JSON.stringify([nodes, question]);
    if (state !== this.#followed) this.draw();
    this.#followed = state;
  }

  draw() {
    const { bench, work } = this;
    const file = work.files[work.tab];
    const names = bench.isEnglish ? ["English", "Space"] : work.files.map(({ name }) => name.split(/[/\\]/).pop());
    const [view, problems] = [bench.mainView(), bench.outline?.problems ?? []];
    const choose = () => {
      bench.save();
      this.lint();
    };
    show(this.header,
      tabs("Files", names, work.tab, (tab) => this.reveal(tab)),
      problems.length > 1 && file.language !== "english" && select("Problem", work, "problem", problems, choose),
      view === "plan" && checkbox("Any plan", work, "any", bench.changed),
      iconButton("download", "Download this file", () => download(file)),
      h("button.primary", {
        "data-key": "solve",
        "aria-disabled": !!work.jobs[view],
        title: "Ctrl+Enter",
        onclick: () => bench.start(view),
      }, view === "plan" ? "Solve" : "Run"));
    this.bodies.forEach((body, tab) => (body.hidden = tab !== work.tab));
    this.status.hidden = file.language === "english" || !this.#report;
    if (this.#report) show(this.status, this.#diagnostics(names));
    if (bench.isEnglish) show(this.reading, reading(bench));
  }

  #diagnostics(names) {
    const { status, message, diagnostics = [] } = this.#report;
    if (diagnostics.length === 0) return status === "ok" ? h("p.fine", "No errors in syntax, types or units") : h("p.error", prose(message));
    const row = (each, at) => {
      const file = each.tab === this.work.tab ? "" : `${names[each.tab] ?? each.file} `;
      return h(`button.${each.severity}`,
        { "data-key": `diagnostic ${at}`, onclick: () => each.tab !== undefined && this.reveal(each.tab, each) },
        h("b", `${file}${each.line}:${each.column}`),
        h("span", prose(each.message), each.help && h("small", prose(each.help))));
    };
    const more = diagnostics.length - MOST_LISTED;
    return [diagnostics.slice(0, MOST_LISTED).map(row), more > 0 && h("p", `and ${count(more, "other")}`)];
  }
}

function download({ name, text }) {
  const href = URL.createObjectURL(new Blob([text]));
  h("a", { href, download: name.split(/[/\\]/).pop() }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
