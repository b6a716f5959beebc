// A channel's page: places items as they arrive, keeps the newest in view, and switches tabs.
const channel = /** @type {HTMLElement} */ (document.getElementById("channel"));
const transcript = /** @type {HTMLElement} */ (document.getElementById("transcript"));

// An item sent to a list replaces the one with its id. One from a page not yet loaded is left out.
document.addEventListener("htmx:before:swap", (event) => {
  for (const task of /** @type {CustomEvent} */ (event).detail.tasks) {
    if (task.type !== "partial" || !task.target?.hasAttribute("data-upsert")) continue;
    const item = task.fragment.firstElementChild;
    const old = document.getElementById(item.id);
    const position = Number(item.dataset.position);
    const unloaded = position > 0 && position < Number(task.target.querySelector("[data-before]")?.dataset.before);
    if (old) task.target = old;
    if (old || unloaded) task.swapSpec = { style: old ? "outerMorph" : "none" };
    if (item.hasAttribute("data-removed")) task.swapSpec = { style: old ? "delete" : "none" };
  }
});

// Growth is followed only while the reader is at the end, and never when they opened something.
let following = !location.hash;
let lastTop = 0;
transcript.addEventListener("scroll", () => {
  const atEnd = transcript.scrollHeight - transcript.scrollTop - transcript.clientHeight < 40;
  if (atEnd || transcript.scrollTop < lastTop) following = atEnd;
  lastTop = transcript.scrollTop;
});
transcript.addEventListener("click", (event) => {
  if (event.target instanceof Element && event.target.closest("summary, [data-before]"))
    following = transcript.scrollHeight <= transcript.clientHeight;
});
// Older messages go in above what is being read, which stays where it is.
transcript.addEventListener("htmx:before:swap", ({ target }) => {
  if (!(target instanceof Element) || !target.closest("[data-before]")) return;
  const fromEnd = transcript.scrollHeight - transcript.scrollTop;
  requestAnimationFrame(() => transcript.scrollTo(0, transcript.scrollHeight - fromEnd));
});
document.getElementById("composer")?.addEventListener("submit", () => (following = true));
const growth = new ResizeObserver(() => following && transcript.scrollTo(0, transcript.scrollHeight));
for (const element of [transcript, ...transcript.children]) growth.observe(element);

/** @param {string} tab */
function showTab(tab) {
  channel.dataset.tab = tab;
  for (const link of channel.querySelectorAll(".tabs [data-show]"))
    link.ariaCurrent = link.getAttribute("data-show") === tab ? "page" : null;
  history.replaceState(history.state, "", `?tab=${tab}`);
  if (tab === "files") htmx.trigger("#files", "shown");
}

channel.addEventListener("tab:show", (event) => showTab(/** @type {CustomEvent} */ (event).detail));
channel.addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[data-show]");
  if (!link || event.metaKey || event.ctrlKey) return;
  event.preventDefault();
  showTab(link.getAttribute("data-show") ?? "");
});

// A byline is shown where the speaker changes.
const items = /** @type {HTMLElement} */ (document.getElementById("items"));
function markSpeakers() {
  for (const item of items.querySelectorAll(".from-coworker + .from-coworker")) {
    item.toggleAttribute(
      "data-new-speaker",
      item.getAttribute("data-speaker") !== item.previousElementSibling?.getAttribute("data-speaker"),
    );
  }
}
markSpeakers();
document.addEventListener("live:html", markSpeakers);
new MutationObserver(markSpeakers).observe(items, { childList: true });
