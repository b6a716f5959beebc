// The only script in the page's own world. It follows the work that an action
// sets off, and points out listeners and closed shadow roots. A page that tampers
// with it changes how long we wait and what is listed, never a fact.
(() => {
  "use strict";

  /** The longest timer, and the longest run of timers, that is waited for, in ms. */
  const MAX_DELAY = 600;
  const MAX_DELAYS = 1000;
  const MAX_DEPTH = 12;

  /**
   * How a callback descends from an action: the callbacks and URLs on the way, and the time spent in timers.
   * @typedef {{action: number, steps: unknown[], delays: number}} Cause
   */

  const { apply } = Reflect;
  const { addEventListener: listen, dispatchEvent: dispatch } = EventTarget.prototype;
  const { setTimeout: later, SubmitEvent: Message, CustomEvent: Report, FocusEvent: Mention } = window;
  const { port1: turns, port2: turn } = new MessageChannel();

  // A detached element is a private wire to the isolated world. Of all events only SubmitEvent carries an element unretargeted.
  const wire = document.createElementNS("http://www.w3.org/1999/xhtml", "i");
  /** @type {(type: string, submitter?: HTMLElement) => void} */
  const tell = (type, submitter) => {
    greet();
    apply(dispatch, wire, [new Message(type, { submitter })]);
  };
  let greeted = false;
  /** No listener runs while a popup is held at its start, so there this is tried again when it is needed. */
  function greet() {
    // A popup or a frame may keep its window and replace its first document, whose elements then get no events.
    if (wire.ownerDocument !== document) document.adoptNode(wire);
    if (greeted) return;
    greeted = !apply(dispatch, window, [new Message("openbot", { submitter: wire, cancelable: true })]);
  }
  greet();
  if (!greeted) addEventListener("openbot-ask", greet);

  let action = 0;
  /** @type {() => Cause} */
  const direct = () => ({ action, steps: [], delays: 0 });
  /**
   * The cause of the running code, or null in the background. It stays set after a callback, for its microtasks.
   * @type {Cause | null}
   */
  let cause = direct();
  /** @type {Set<Cause>} */
  const unfinished = new Set();
  let awaited = false;

  /**
   * Notes the start of some work, if an action led to it. A step that repeats an earlier one is polling.
   * @param {unknown} step
   * @returns {Cause | null}
   */
  function begin(step, delay = 0) {
    const from = cause ?? (document.readyState === "loading" ? direct() : null);
    if (from?.action !== action || from.steps.length >= MAX_DEPTH || from.steps.includes(step)) return null;
    if (delay > MAX_DELAY || from.delays + delay > MAX_DELAYS) return null;
    const work = { action, steps: [...from.steps, step], delays: from.delays + delay };
    unfinished.add(work);
    return work;
  }

  /** @param {Cause | null | undefined} work */
  function end(work) {
    if (work && unfinished.delete(work) && awaited && !unfinished.size) turn.postMessage(1);
  }

  /** @param {Cause | null} work */
  function resume(work) {
    cause = work;
    end(work);
  }

  // Two turns of the event loop let a framework's scheduler run before the page counts as settled.
  turns.onmessage = ({ data: left }) => {
    if (!awaited || unfinished.size) return;
    if (left) return turn.postMessage(left - 1);
    awaited = false;
    tell("settled");
  };
  wire.addEventListener("act", () => {
    action++;
    unfinished.clear();
    cause = direct();
  });
  wire.addEventListener("gesture", () => (cause = direct()));
  wire.addEventListener("settle", (event) => {
    event.preventDefault();
    awaited = true;
    turn.postMessage(1);
  });
  for (const type of ["pointerover", "pointerdown", "pointerup", "click", "keydown", "keyup", "beforeinput", "change", "drop", "scroll", "popstate", "hashchange", "DOMContentLoaded"]) {
    addEventListener(type, (event) => event.isTrusted && (cause = direct()), { capture: true, passive: true });
  }
  addEventListener("message", (event) => event.source !== window && (cause = direct()), true);

  /**
   * Replaces a method, with a proxy so that it still looks native.
   * @type {(owner: any, name: string, around: (original: Function, self: any, args: any[]) => unknown) => void}
   */
  const wrap = (owner, name, around) => void (owner[name] = new Proxy(owner[name], { apply: around }));

  /** @type {(start: string, cancel: string, repeats?: boolean) => void} */
  function followTimers(start, cancel, repeats) {
    /** @type {Map<unknown, Cause>} */
    const timers = new Map();
    wrap(window, start, (original, self, [callback, ...rest]) => {
      if (typeof callback !== "function") return apply(original, self, [callback, ...rest]);
      const work = repeats ? null : begin(callback, Number(rest[0]) || 0);
      /** @type {(...args: unknown[]) => unknown} */
      const run = (...args) => {
        timers.delete(id);
        resume(work);
        return apply(callback, window, args);
      };
      const id = apply(original, self, [run, ...rest]);
      if (work) timers.set(id, work);
      return id;
    });
    wrap(window, cancel, (original, self, args) => {
      end(timers.get(args[0]));
      timers.delete(args[0]);
      return apply(original, self, args);
    });
  }
  followTimers("setTimeout", "clearTimeout");
  followTimers("setInterval", "clearInterval", true);
  followTimers("requestAnimationFrame", "cancelAnimationFrame");

  /**
   * Notes the start of a request and, if an action led to it, has the browser report how it ends.
   * Polling often adds the time or a counter, so numbers in the query or the body do not tell requests apart.
   * @type {(method: unknown, address: string, body: unknown) => Cause | null}
   */
  function beginRequest(method, address, body) {
    const sent = typeof body === "string" ? body.slice(0, 500) : "";
    const work = begin(`${method} ${address}?${sent}`.replace(/\?.*/s, (rest) => rest.replace(/[\d.]+/g, "")));
    if (work) apply(dispatch, wire, [new Report("request", { detail: address })]);
    return work;
  }

  /** @type {(owner: object, name: string, start: (args: any[]) => Cause | null) => void} */
  const followPromises = (owner, name, start) =>
    wrap(owner, name, (original, self, args) => {
      const work = start(args);
      return apply(original, self, args).finally(() => resume(work));
    });
  followPromises(window, "fetch", ([target, options]) =>
    beginRequest(options?.method ?? target?.method, String(target?.url ?? target), options?.body));
  for (const read of ["json", "text", "blob", "arrayBuffer", "formData"]) {
    followPromises(Response.prototype, read, () => begin(Symbol()));
  }

  /** @type {WeakMap<XMLHttpRequest, {method: unknown, address: string, work: Cause | null}>} */
  const requests = new WeakMap();
  wrap(XMLHttpRequest.prototype, "open", (original, request, args) => {
    if (!requests.has(request)) {
      const work = () => requests.get(request)?.work ?? null;
      apply(listen, request, ["readystatechange", () => request.readyState > 1 && (cause = work())]);
      apply(listen, request, ["loadend", () => request.readyState !== 1 && end(work())]);
    }
    end(requests.get(request)?.work);
    requests.set(request, { method: args[0], address: String(args[1]), work: null });
    return apply(original, request, args);
  });
  wrap(XMLHttpRequest.prototype, "send", (original, request, args) => {
    const opened = requests.get(request);
    if (opened && request.readyState === 1) opened.work ??= beginRequest(opened.method, opened.address, args[0]);
    try {
      return apply(original, request, args);
    } finally {
      if (request.readyState !== 1) end(opened?.work); // a synchronous one is over, and may have had no event
    }
  });

  /**
   * A message to a socket or a worker may have no reply, so the wait for one is short.
   * @type {(original: Function, socket: EventTarget, args: unknown[]) => unknown}
   */
  const followMessage = (original, socket, args) => {
    const work = begin(socket);
    if (work) {
      apply(listen, socket, ["message", () => unfinished.has(work) && resume(work), { once: true }]);
      later(() => end(work), MAX_DELAY / 2);
    }
    return apply(original, socket, args);
  };
  wrap(WebSocket.prototype, "send", followMessage);
  wrap(Worker.prototype, "postMessage", followMessage);
  if (window.ServiceWorker) wrap(ServiceWorker.prototype, "postMessage", followMessage);

  wrap(Element.prototype, "animate", (original, element, args) => {
    const animation = apply(original, element, args);
    const work = begin(animation, Number(animation.effect.getComputedTiming().endTime));
    for (const type of ["finish", "cancel"]) apply(listen, animation, [type, () => resume(work)]);
    if (work) later(() => end(work), MAX_DELAY); // in case it is paused
    return animation;
  });

  /** What listening for an event says about an element. Only a framework's root listens for everything. */
  const meanings = new Map([["compositionend", ["delegates"]], ["wheel", ["wheels"]], ["mousewheel", ["wheels"]]]);
  for (const type of ["drop", "dragover"]) meanings.set(type, ["takesDrops"]);
  for (const type of ["mousedown", "pointerdown"]) meanings.set(type, ["listens", "presses"]);
  for (const type of ["click", "dblclick", "contextmenu", "mouseenter", "mouseover"]) meanings.set(type, ["listens"]);
  /** What listening says about how to work an element and all inside it. With no element, that is the whole page. */
  const habits = new Map(["keydown", "keypress", "keyup"].map((type) => [type, "hearsKeys"]));
  for (const type of ["mouseenter", "mouseover", "pointerenter", "pointerover"]) habits.set(type, "hearsHover");
  /** @type {(target: unknown, type: string) => void} */
  const noteListener = (target, type) => {
    const habit = habits.get(type);
    if (habit) tell(habit, target instanceof HTMLElement ? target : undefined);
    for (const meaning of meanings.get(type) ?? []) {
      if (target instanceof HTMLElement) tell(meaning, target);
      else if (target instanceof SVGElement) apply(dispatch, wire, [new Mention(meaning, { relatedTarget: target })]);
    }
  };
  wrap(EventTarget.prototype, "addEventListener", (original, target, args) => {
    noteListener(target, args[0]);
    return apply(original, target, args);
  });
  for (const owner of [HTMLElement.prototype, SVGElement.prototype]) {
    for (const type of new Set([...meanings.keys(), ...habits.keys()])) {
      const property = Object.getOwnPropertyDescriptor(owner, `on${type}`);
      if (!property) continue;
      wrap(property, "set", (original, target, args) => {
        if (args[0]) noteListener(target, type);
        return apply(original, target, args);
      });
      Object.defineProperty(owner, `on${type}`, property);
    }
  }

  /** The last action during which a canvas on the page was drawn on. */
  let drewIn = -1;
  /** @type {(owner: object, names: string[]) => void} */
  function followDrawing(owner, names) {
    for (const name of names) {
      wrap(owner, name, (original, context, args) => {
        if (drewIn !== action && context?.canvas?.isConnected) {
          drewIn = action;
          tell("drew");
        }
        return apply(original, context, args);
      });
    }
  }
  const strokes = ["clearRect", "fillRect", "strokeRect", "fill", "stroke", "fillText", "drawImage", "putImageData"];
  /** The kinds of context that are followed. Merely naming their interfaces is slow, so that waits for a first use. */
  const followed = new WeakSet();
  wrap(HTMLCanvasElement.prototype, "getContext", (original, canvas, args) => {
    const context = apply(original, canvas, args);
    const owner = context && Object.getPrototypeOf(context);
    if (owner && !followed.has(owner)) {
      followed.add(owner);
      followDrawing(owner, [...strokes, "clear", "drawArrays", "drawElements"].filter((name) => name in owner));
    }
    return context;
  });

  const { appendChild, removeChild } = Node.prototype;
  wrap(Element.prototype, "attachShadow", (original, host, args) => {
    const root = apply(original, host, args);
    if (root.mode === "closed") {
      apply(appendChild, root, [wire]);
      tell("insideRoot");
      apply(removeChild, root, [wire]);
    }
    return root;
  });
})();
