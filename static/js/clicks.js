// A button acts once, however it is pressed. The second half of a double click would otherwise repeat the
// action, or land on the next row's button, which has slid under the pointer and which nobody has read.

const doubleClickTime = 500;

/** @param {EventTarget | null} target */
function acts(target) {
  const button = target instanceof Element && target.closest("button");
  if (!button) return false;
  return button.hasAttribute("data-once") || (button.type === "submit" && button.form !== null);
}

/**
 * Covers the place of a click for as long as a second one would be part of it. A touch screen counts no clicks.
 * @param {MouseEvent} event
 */
function cover({ clientX, clientY }) {
  const shield = Object.assign(document.createElement("div"), { className: "click-shield", popover: "manual" });
  shield.style.left = `${clientX}px`;
  shield.style.top = `${clientY}px`;
  shield.addEventListener("mousedown", (event) => event.preventDefault());
  document.body.append(shield);
  shield.showPopover();
  setTimeout(() => shield.remove(), doubleClickTime);
}

addEventListener(
  "click",
  (event) => {
    if (!acts(event.target)) return;
    if (event.detail === 1) cover(event);
    // The browser's count also holds for a slower double click, and on the page that the first click loaded.
    if (event.detail > 1) {
      event.preventDefault();
      event.stopPropagation();
    }
  },
  true,
);

addEventListener("keydown", (event) => {
  if (event.repeat && event.key === "Enter" && acts(event.target)) event.preventDefault();
});

// htmx would queue a form that is sent again unchanged while it is under way. One with hx-sync decides for itself.
/** @type {WeakMap<Element, string>} */
const underWay = new WeakMap();

document.addEventListener("htmx:config:request", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !(form instanceof HTMLFormElement) || form.hasAttribute("hx-sync")) return;
  const body = String(new URLSearchParams(/** @type {CustomEvent} */ (event).detail.ctx.request.body));
  if (underWay.get(form) === body) event.preventDefault();
  underWay.set(form, body);
});

document.addEventListener("htmx:finally:request", ({ target }) => {
  if (target instanceof Element) underWay.delete(target);
});

export {};
