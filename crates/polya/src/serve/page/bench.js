// One problem: its text on the left, and views of it on the right. It starts jobs and keeps their results.

import { agent } from "./agent.js";
import { assess } from "./assess.js";
import { h, show } from "./dom.js";
import { graph } from "./graph.js";
import { empty, notice, progressText, tabs, verdict } from "./parts.js";
import { check, plan } from "./plan.js";
import { play } from "./play.js";
import * as server from "./server.js";
import { SourcePane } from "./source.js";
import * as store from "./store.js";
import { talk } from "./talk.js";

/** Each has a `title`, and `draw(bench)`. One that runs a job has `call(bench)`, the job's request. */
const VIEWS = { plan, play, graph, agent, talk, assess, check };

export class Bench {
  /** What the text declared when it last had no errors. */
  outline = null;
  /** The server's word on each running job, by view. */
  live = {};
  #quick = {};
  #busy = new Set();

  constructor(work) {
    this.work = work;
    this.results = store.loadResults(work.id);
    this.header = h(".bar");
    this.panel = h(".panel", { role: "tabpanel" });
    this.pane = new SourcePane(this);
    const onkeydown = (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.start(this.mainView());
    };
    this.element = h(".bench", { onkeydown }, this.pane.element, h(".pane", this.header, this.panel));
    this.draw();
    if (work.starts) this.start(work.view);
    else this.pane.lint();
  }

  close() {
    this.isClosed = true;
  }

  save() {
    if (!this.isClosed) store.save(this.work);
  }

  /** Saves and draws again. */
  changed = () => {
    this.save();
    this.draw();
  };

  get isEnglish() {
    return this.work.files[0].language === "english";
  }

  /** The view whose job the main button starts. */
  mainView() {
    return this.outline?.needs_agent && this.work.files[this.work.tab].language !== "english" ? "agent" : "plan";
  }

  /** The space or the PDDL, or if asked the English, as the server takes it. */
  source(isEnglish = false) {
    if (isEnglish) return { language: "english", file: this.work.files[0] };
    const [file, second] = this.work.files.slice(+this.isEnglish);
    return { language: file.language, file, second, problem: this.work.problem ?? null };
  }

  /** Whether the text has changed since a result was found. */
  isStale({ key, isEnglish }) {
    return key !== JSON.stringify(this.source(isEnglish));
  }

  async start(view) {
    const { work } = this;
    if (work.jobs[view] || this.#busy.has(view)) return;
    this.#busy.add(view);
    Object.assign(work, { view, starts: false });
    const isEnglish = view === "plan" && work.files[work.tab].language === "english";
    if (!isEnglish) await this.pane.lint();
    const source = this.source(isEnglish);
    const origin = { key: JSON.stringify(source), isEnglish };
    try {
      const label = `${VIEWS[view].title}: ${work.title}`;
      work.jobs[view] = { ...origin, ...(await server.request("POST", "/jobs", { label, source, ...VIEWS[view].call(this) })) };
    } catch (error) {
      this.results[view] = { ...origin, ...server.failure(error) };
    }
    this.#busy.delete(view);
    this.changed();
    server.poll();
  }

  /** Takes each poll's list of jobs. */
  follow(jobs) {
    for (const [view, own] of Object.entries(this.work.jobs)) {
      const job = (this.live[view] = jobs.find(({ id }) => id === own.id));
      if (!job || job.stage === "finished") this.#collect(view, own, job);
      else if (view === this.work.view) this.progress.textContent = progressText(job);
    }
    this.pane.follow();
  }

  async #collect(view, own, job) {
    if (this.#busy.has(view)) return;
    this.#busy.add(view);
    // A job may be missing only because the list is older than it.
    const lost = (error) => (error.status === 404 ? server.failure(error) : null);
    const answer = await server.request("GET", `/jobs/${own.id}`).catch(lost);
    this.#busy.delete(view);
    if (!answer || this.isClosed) return;
    delete this.work.jobs[view];
    delete this.live[view];
    this.results[view] = { ...own, ...answer };
    if (own.isEnglish) {
      this.results.reading = { ...own, report: { ...answer.report, steps: null, plan: null }, nodes: job?.nodes ?? [] };
      if (answer.report.space) this.pane.formulated(answer.report.space, JSON.parse(own.key).file.text);
    }
    VIEWS[view].arrived?.(this);
    store.saveResults(this.work.id, this.results);
    this.changed();
  }

  /** For a view with a job: its progress, else its result as `draw` has it, else `blank`. */
  outcome(view, blank, draw) {
    const [own, result] = [this.work.jobs[view], this.results[view]];
    if (own) {
      const cancel = h("button", { "data-key": "run", onclick: () => server.cancel(own.id) }, "Cancel");
      this.progress.textContent = this.live[view] ? progressText(this.live[view]) : "Starting";
      return h(".running", h("span.spinner"), this.progress, cancel);
    }
    if (!result) return blank;
    const isStale = this.isStale(result);
    const again = h("button", { "data-key": "again", onclick: () => this.start(view) }, "Run again");
    return [
      isStale && notice("stale", h("span", "The problem has changed since this was found."), again),
      h(".stack", { is: { faded: isStale } }, verdict(result.report), draw(result)),
    ];
  }

  /** The answer to a quick call, or while that is on its way the one before, marked `isOld`. */
  ask(call) {
    const body = { ...call, source: this.source() };
    const [key, slot] = [JSON.stringify(body), (this.#quick[call.do] ??= {})];
    if (slot.key !== key) {
      slot.abort?.abort();
      Object.assign(slot, { key, abort: new AbortController(), answer: slot.answer && { ...slot.answer, isOld: true } });
      server.call(body, slot.abort.signal).then((answer) => {
        if (slot.key !== key) return;
        slot.answer = answer;
        this.draw();
        // A refusal may not last, so the next drawing asks again.
        if (!answer.report.diagnostics) slot.key = null;
      });
    }
    return slot.answer;
  }

  draw() {
    if (this.isClosed) return;
    const { work } = this;
    const names = Object.keys(VIEWS);
    const choose = (at) => {
      work.view = names[at];
      this.panel.scrollTop = 0;
      this.changed();
    };
    this.progress ??= h("span");
    show(this.header, tabs("Views", names.map((name) => VIEWS[name].title), names.indexOf(work.view), choose));
    const needsSpace = this.isEnglish && work.view !== "plan";
    const { scrollTop } = this.panel;
    show(this.panel, needsSpace && !work.files[1].text
      ? empty("There is no space yet", "Solve the English first. This view then works on the space that polya wrote.")
      : [
        needsSpace && work.read !== work.files[0].text && notice("warn", "This is the space of an earlier text. Solve the English again."),
        VIEWS[work.view].draw(this),
      ]).scrollTop = scrollTop;
    this.pane.draw();
  }
}
