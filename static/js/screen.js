// The live screen: asks for frames only while it is shown, and sends a driver's input in order.
import { toast } from "./app.js";
import { listenToKeys } from "./keys.js";
import { want } from "./live.js";
import { picture } from "./picture.js";
import { listenToPointer } from "./pointer.js";

/** @typedef {{type: string} & Record<string, unknown>} Input */

const screen = /** @type {HTMLElement} */ (document.getElementById("screen"));
const keys = /** @type {HTMLTextAreaElement} */ (document.getElementById("keys"));
const task = /** @type {HTMLElement} */ (document.getElementById("task"));
const driving = () => Boolean(screen.querySelector("[data-driving]"));

new ResizeObserver(() => want("screen", screen.offsetWidth ? "on" : "")).observe(screen);

/** @type {Input[]} */
const waiting = [];
let inFlight = false;

/**
 * Sends input at once, or with the next batch if one is under way, so that none overtakes another.
 * @param {Input} input
 */
async function send(input) {
  if (!driving()) return;
  if (input.type === "move" && !input.button && waiting.at(-1)?.type === "move") waiting.pop();
  waiting.push(input);
  if (inFlight) return;
  inFlight = true;
  while (waiting.length) {
    if (!(await post("/input", JSON.stringify({ inputs: waiting.splice(0, 100) })))) waiting.length = 0;
  }
  inFlight = false;
}

/**
 * Returns the answer, or nothing after showing why there is none.
 * @param {string} path
 * @param {BodyInit} body
 */
async function post(path, body) {
  const headers = { Accept: "application/json", "Content-Type": "application/octet-stream" };
  const response = await fetch(screen.dataset.channel + path, { method: "POST", headers, body }).catch(() => undefined);
  if (response?.ok) return response;
  toast((await response?.json().catch(() => undefined))?.error ?? "The server could not be reached.");
}

screen.addEventListener("change", async ({ target }) => {
  if (!(target instanceof HTMLInputElement) || !target.files) return;
  const files = [];
  target.parentElement?.classList.add("busy");
  for (const file of target.files) {
    const response = await post("/pick?name=" + encodeURIComponent(file.name), file);
    if (!response) return target.parentElement?.classList.remove("busy");
    files.push((await response.json()).id);
  }
  send({ type: "files", files });
});

listenToPointer(picture, keys, driving, send);
listenToKeys(keys, send, () =>
  /** @type {HTMLElement | null} */ (screen.querySelector("[data-driving] button"))?.focus(),
);

screen.addEventListener("click", ({ target }) => {
  if (!(target instanceof Element)) return;
  const input = target.closest("button[data-input]")?.getAttribute("data-input");
  if (input) send(JSON.parse(input));
  if (target.closest("[data-fill]")) screen.classList.toggle("filled");
  if (target.closest("[data-keyboard]") || (input && !matchMedia("(pointer: coarse)").matches)) keys.focus();
});

screen.addEventListener("submit", (event) => {
  const form = /** @type {HTMLFormElement} */ (event.target);
  if (!form.dataset.input) return;
  event.preventDefault();
  send({ ...JSON.parse(form.dataset.input), text: new FormData(form).get("text") ?? "" });
  form.reset();
  keys.focus();
});

screen.addEventListener("keydown", (event) => {
  const target = /** @type {HTMLElement} */ (event.target);
  if (target === keys) return;
  const choices = /** @type {HTMLElement[]} */ ([...screen.querySelectorAll(".choices button:enabled")]);
  const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
  if (step && choices.length) {
    event.preventDefault();
    choices[choices.indexOf(target) + step]?.focus();
  } else if (event.key === "Escape" && choices.length) choices.at(-1)?.click();
  else if (event.key === "Escape") screen.classList.remove("filled");
});

/** @param {string} tab A channel's, if the screen is in one. */
const showTab = (tab) => screen.dispatchEvent(new CustomEvent("tab:show", { bubbles: true, detail: tab }));

// Taking the wheel here gives the screen the window and the keyboard; handing back undoes it.
let asked = driving() && location.search === "?tab=screen";
let drove = driving();
document.addEventListener("submit", ({ target }) => {
  if (!(target instanceof Element) || !target.hasAttribute("data-take")) return;
  asked = true;
  showTab("screen");
});
document.addEventListener("live:html", () => {
  if (asked && driving()) {
    asked = false;
    screen.classList.add("filled");
    if (!matchMedia("(pointer: coarse)").matches) keys.focus();
  }
  if (drove && !driving()) {
    screen.classList.remove("filled");
    showTab("");
  }
  // A filled screen hides the conversation, so it repeats what the coworker asked for.
  task.textContent = document.querySelector(".request:has([data-take]) .request-says")?.textContent ?? "";
  drove = driving();
});
