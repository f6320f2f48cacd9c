// The page: the first screen or one problem, under a header with the server's jobs.

import { Bench } from "./bench.js";
import { count, h, icon, show } from "./dom.js";
import { home } from "./home.js";
import { progressText } from "./parts.js";
import * as server from "./server.js";
import * as store from "./store.js";

const [main, title, theme, jobsButton, jobsList] =
  ["main", "#title", "#theme", "#show-jobs", "#jobs"].map((selector) => document.querySelector(selector));
let bench;

function route() {
  server.takeToken();
  bench?.close();
  const work = store.load(location.hash.slice(1));
  bench = work && new Bench(work);
  title.textContent = work?.title ?? "";
  document.title = work ? `${work.title} · polya` : "polya";
  show(main, bench?.element ?? home());
  main.querySelector("textarea").focus({ preventScroll: true });
  server.watch(showJobs);
}

/** Rows are kept from poll to poll, so that a button does not vanish under the pointer. */
function showJobs(jobs) {
  bench?.follow(jobs);
  const live = jobs.filter((job) => job.stage !== "finished");
  jobsButton.hidden = live.length === 0;
  jobsButton.textContent = count(live.length, "job");
  if (live.length === 0 && jobsList.matches(":popover-open")) jobsList.hidePopover();
  const rows = new Map([...jobsList.children].map((row) => [row.dataset.id, row]));
  for (const job of live) {
    const cancel = h("button", { onclick: () => server.cancel(job.id) }, "Cancel");
    const row = rows.get(job.id) ?? jobsList.appendChild(h(".job", { "data-id": job.id }, h("b", job.label), h("small"), cancel));
    row.querySelector("small").textContent = progressText(job);
    rows.delete(job.id);
  }
  rows.forEach((row) => row.remove());
}

const scheme = () => store.read("polya.theme") ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
const paint = () => (document.documentElement.style.colorScheme = store.read("polya.theme") ?? "");

theme.append(icon("theme"));
theme.addEventListener("click", () => {
  store.write("polya.theme", scheme() === "dark" ? "light" : "dark");
  paint();
});
addEventListener("hashchange", route);
addEventListener("storage", ({ key }) => {
  // Another tab has edited this problem, and saving the older text here would undo that.
  const texts = (work) => JSON.stringify(work?.files);
  if (bench && store.isKeyOf(key, bench.work.id) && texts(store.load(bench.work.id)) !== texts(bench.work)) route();
});
paint();
route();
