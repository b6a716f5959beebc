// Sliders. Many report a value only when a key or the mouse is let go, so each is brought there by a key.

/** How long a slider is worked, in ms. */
const SLIDING_LIMIT = 6000;

/**
 * @param {Element} el
 * @param {string} value a number, or the words that the slider shows for one
 * @returns {Way}
 */
function wayToSlide(el, value) {
  const range = el instanceof HTMLInputElement ? el : undefined;
  const position = () => (range ? range.valueAsNumber : Number(attr(el, "aria-valuenow")));
  const words = () => attr(el, "aria-valuetext") ?? "";
  const number = value && Number.isFinite(Number(value)) ? Number(value) : undefined;
  if (number === undefined && !(value && words())) {
    throw new Fault("invalid", `${describe(el)} takes a value like ${VALUE_FORMATS.range}.`);
  }
  const least = Number(range ? range.min : (attr(el, "aria-valuemin") ?? -Infinity));
  const most = Number(range ? range.max || 100 : (attr(el, "aria-valuemax") ?? Infinity));
  // A slider over a list of choices counts them, and its words are the choices, which may be numbers too.
  const byWords = number === undefined || (!!words() && !amountsIn(words()).includes(position()) &&
    (number < least || number > most));
  if (!byWords && (number < least || number > most)) {
    throw new Fault("invalid", `${describe(el)} goes from ${least} to ${most}.`);
  }
  const arrived = () => (byWords ? sameValue(words(), value) : Math.abs(position() - number) < 1e-9);
  const slider = new Slider(el, position);
  const commit = async () => {
    await (byWords ? slider.search(arrived) : slider.moveTo(number));
    slider.letGo();
  };
  const check = () => (!el.isConnected || arrived() ? "" : didNotStick(el));
  return { by: arrived() ? "nothing" : "work", commit, check };
}

/** A slider under the keyboard. Its keys stay down until the end, so that the page takes only the last value. */
class Slider {
  deadline = performance.now() + SLIDING_LIMIT;
  lastKey = "";
  /** The keys that raise and lower it. */
  arrows = ["ArrowUp", "ArrowDown"];

  /**
   * @param {Element} el
   * @param {() => number} position
   */
  constructor(el, position) {
    this.el = el;
    this.position = position;
  }

  /**
   * Presses a key, and returns how far that moved the slider.
   * @param {string} key
   */
  async press(key) {
    const { el, position } = this;
    const from = position();
    this.lastKey = key;
    if (performance.now() > this.deadline) return 0;
    if (emitKey(el, "keydown", key) && el instanceof HTMLInputElement) {
      const step = (Number(el.step) || 1) * (/Up|Right/.test(key) ? 1 : -1);
      el.value = key === "Home" ? el.min || "0" : String(el.valueAsNumber + step);
      announceChange(el);
    }
    await undefined;
    if (position() === from) await caughtUp();
    if (position() === from) await painted();
    return position() - from;
  }

  /** @param {number} wanted */
  async moveTo(wanted) {
    const { el, position } = this;
    const left = () => wanted - position();
    if (el instanceof HTMLInputElement) return this.jumpTo(el, wanted);
    const toward = (/** @type {string[]} */ [raise, lower]) => (left() > 0 ? raise : lower);
    /** @type {(keys: string[]) => Promise<number>} */
    const trial = async (keys) => Math.sign(left()) * (await this.press(toward(keys)));
    let step = await trial(this.arrows);
    if (step <= 0) step = await trial((this.arrows = ["ArrowRight", "ArrowLeft"]));
    if (step < 0) this.arrows.reverse();
    step = Math.abs(step);
    for (let stride = 20 * step; stride > step && Math.abs(left()) > stride; ) {
      stride = await trial(["PageUp", "PageDown"]);
    }
    while (step > 0 && Math.abs(left()) > step * 0.51) step = await trial(this.arrows);
  }

  /**
   * Sets an input to the step before the wanted one, and takes the last step by key.
   * @type {(el: HTMLInputElement, wanted: number) => Promise<void>}
   */
  async jumpTo(el, wanted) {
    const rises = wanted > el.valueAsNumber;
    el.value = String(wanted - (Number(el.step) || 1) * (rises ? 1 : -1));
    emit(el, new Event("input", BUBBLING));
    await caughtUp();
    await this.press(rises ? "ArrowUp" : "ArrowDown");
    if (el.valueAsNumber === wanted) return;
    el.value = String(wanted);
    announceChange(el);
  }

  /** @param {() => boolean} arrived */
  async search(arrived) {
    const start = this.position();
    for (const key of ["ArrowRight", "ArrowLeft"]) while (!arrived() && (await this.press(key)));
    if (!arrived()) await this.moveTo(start);
  }

  letGo() {
    emitKey(this.el, "keyup", this.lastKey);
    if (this.el instanceof HTMLInputElement) emit(this.el, new MouseEvent("mouseup", BUBBLING));
  }
}
