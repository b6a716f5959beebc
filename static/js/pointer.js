// A driver's mouse and finger. A tap clicks, a swipe scrolls, and a long press starts a drag.
import { modifiers } from "./keys.js";

const buttons = ["left", "middle", "right"];
const longPress = 450;
const slop = 8;

/**
 * @param {HTMLImageElement} picture whose width and height attributes are the remote viewport's
 * @param {HTMLElement} keys
 * @param {() => boolean} driving
 * @param {(input: import("./screen.js").Input) => void} send
 */
export function listenToPointer(picture, keys, driving, send) {
  const scale = () => Number(picture.getAttribute("width")) / picture.getBoundingClientRect().width;

  /** @param {MouseEvent} event */
  function at(event) {
    const box = picture.getBoundingClientRect();
    const within = (/** @type {number} */ offset, /** @type {number} */ size) =>
      Math.round(Math.min(Math.max(offset, 0), size - 0.5) * scale());
    return {
      x: within(event.clientX - box.left, box.width),
      y: within(event.clientY - box.top, box.height),
      modifiers: modifiers(event),
    };
  }

  /** @type {string | undefined} */
  let button;
  picture.addEventListener("mousedown", (event) => {
    if (!driving() || !buttons[event.button]) return;
    event.preventDefault();
    keys.focus({ preventScroll: true });
    button = buttons[event.button];
    send({ type: "down", ...at(event), button, clicks: event.detail });
  });
  addEventListener("mousemove", (event) => {
    if (button || event.target === picture) send({ type: "move", ...at(event), button });
  });
  addEventListener("mouseup", (event) => {
    if (button) send({ type: "up", ...at(event), button, clicks: event.detail || 1 });
    button = undefined;
  });
  picture.addEventListener("contextmenu", (event) => driving() && event.preventDefault());
  picture.addEventListener("wheel", (event) => {
    if (!driving()) return;
    event.preventDefault();
    const unit = [1, 40, 800][event.deltaMode];
    send({ type: "wheel", ...at(event), deltaX: event.deltaX * unit, deltaY: event.deltaY * unit });
  });

  /** @type {{last: PointerEvent, gesture: "tap" | "scroll" | "drag"} | undefined} */
  let touch;
  const press = { button: "left", clicks: 1 };
  picture.addEventListener("pointerdown", (event) => {
    if (event.pointerType !== "touch" || !driving()) return;
    event.preventDefault();
    touch = event.isPrimary ? { last: event, gesture: "tap" } : undefined;
  });
  picture.addEventListener("pointermove", (event) => {
    if (!touch || !event.isPrimary) return;
    const [dx, dy] = [touch.last.clientX - event.clientX, touch.last.clientY - event.clientY];
    if (touch.gesture === "tap") {
      if (Math.hypot(dx, dy) < slop) return;
      touch.gesture = event.timeStamp - touch.last.timeStamp > longPress ? "drag" : "scroll";
      if (touch.gesture === "drag") send({ type: "down", ...at(touch.last), ...press });
    }
    if (touch.gesture === "drag") send({ type: "move", ...at(event), button: "left" });
    else send({ type: "wheel", ...at(event), deltaX: dx * scale(), deltaY: dy * scale() });
    touch.last = event;
  });
  /** @param {PointerEvent} event */
  function lift(event) {
    if (!touch) return;
    const tapped = touch.gesture === "tap" && event.type === "pointerup";
    if (tapped) send({ type: "down", ...at(touch.last), ...press });
    if (tapped || touch.gesture === "drag") send({ type: "up", ...at(touch.last), ...press });
    touch = undefined;
  }
  picture.addEventListener("pointerup", lift);
  picture.addEventListener("pointercancel", lift);
}
