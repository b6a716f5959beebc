// What every page does: stay live, count the inbox in the title, show times and toasts.
import "./components.js";
import "./forms.js";
import { on, restart } from "./live.js";

const { body } = document;

if (body.dataset.live) {
  restart();
  document.addEventListener("visibilitychange", restart);
}

const title = document.title.replace(/^\(\d+\) /, "");
/** @type {string[] | undefined} */
let known;
on("inbox", (/** @type {string[] | null} */ waiting) => {
  const ids = waiting ?? [];
  document.title = ids.length ? `(${ids.length}) ${title}` : title;
  const arrived = ids.some((id) => known && !known.includes(id));
  known = ids;
  if (!arrived || document.hasFocus() || !notifying()) return;
  const note = new Notification("A coworker is waiting for you", {
    body: `${ids.length} in your inbox`,
    tag: ids.at(-1),
  });
  note.onclick = () => {
    focus();
    location.assign("/inbox");
  };
});

/** Reports whether this browser shows notifications for the inbox. */
export function notifying() {
  return localStorage.notify === "on" && window.Notification?.permission === "granted";
}

/**
 * Shows an error for a few seconds.
 * @param {string} text
 */
export function toast(text) {
  const element = Object.assign(document.createElement("div"), { className: "toast bad", textContent: text });
  document.getElementById("toasts")?.replaceChildren(element);
}

// The server knows some names of zones that a browser may not.
let timeZone = document.documentElement.dataset.zone || undefined;
try {
  new Intl.DateTimeFormat([], { timeZone });
} catch {
  timeZone = undefined;
}

function localTimes() {
  for (const time of document.querySelectorAll("time[data-format]")) {
    const at = new Date(time.getAttribute("datetime") ?? "");
    const now = new Date();
    time.textContent = at.toLocaleString([], {
      timeZone,
      hour: "numeric",
      minute: "2-digit",
      ...(time.getAttribute("data-format") === "seconds" && { second: "2-digit" }),
      ...(at.toLocaleDateString([], { timeZone }) !== now.toLocaleDateString([], { timeZone }) && {
        month: "short",
        day: "numeric",
      }),
      ...(at.getFullYear() !== now.getFullYear() && { year: "numeric" }),
    });
    time.setAttribute("title", at.toLocaleString([], { timeZone, dateStyle: "full", timeStyle: "long" }));
    time.removeAttribute("data-format");
  }
}
localTimes();
new MutationObserver(localTimes).observe(body, { subtree: true, childList: true, attributeFilter: ["data-format"] });

// The current link of a list or a row of tabs that scrolls starts in view.
for (const link of document.querySelectorAll(":is(.picker, .tabs) > [aria-current]")) {
  const list = /** @type {HTMLElement} */ (link.parentElement);
  const [inner, outer] = [link.getBoundingClientRect(), list.getBoundingClientRect()];
  list.scrollBy(
    inner.x - outer.x - (outer.width - inner.width) / 2,
    inner.y - outer.y - (outer.height - inner.height) / 2,
  );
}

document.getElementById("zones")?.append(...Intl.supportedValuesOf("timeZone").map((zone) => new Option(zone)));

document.addEventListener("htmx:error", () =>
  toast("The server could not be reached. Check the connection and try again."),
);
document.addEventListener("animationend", (event) => {
  if (event.animationName === "toast-out" && event.target instanceof Element) event.target.remove();
});

// A plain form shows progress, and is sent once however often it is clicked.
document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.getAttribute("method") !== "post") return;
  if (form.ariaBusy) return event.preventDefault();
  form.ariaBusy = "true";
  event.submitter?.classList.add("busy");
});
addEventListener("pageshow", () => {
  for (const form of document.forms) form.ariaBusy = null;
  for (const button of document.querySelectorAll(".busy")) button.classList.remove("busy");
});

// A dialog that is closed without being sent, by Cancel, Escape or a click beside it, forgets what was changed in it.
for (const type of ["toggle", "close"]) {
  document.addEventListener(
    type,
    ({ target }) => {
      if (!(target instanceof HTMLDialogElement) || target.open || target.matches(":popover-open")) return;
      for (const form of target.querySelectorAll("form")) form.reset();
    },
    true,
  );
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLInputElement && target.hasAttribute("data-submit")) target.form?.requestSubmit();
});
