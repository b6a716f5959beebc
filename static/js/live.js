// The page's one connection to the server. Each event is dispatched on the document as
// "live:<name>"; "html" events are also swapped in. It is read with fetch because
// EventSource hides the status, and gives up for good on a 503.

const { body } = document;
const address = new URL(body.dataset.live ?? "/live", location.href);
const silenceLimit = 45_000;
let cursor = body.dataset.cursor ?? "";
let current = new AbortController();
// No event may come before the page's other scripts listen.
const loaded = new Promise((resolve) => document.addEventListener("DOMContentLoaded", resolve));

/**
 * Sets a query parameter of the connection, and reconnects if that changes it.
 * @param {string} name
 * @param {string} value
 */
export function want(name, value) {
  if ((address.searchParams.get(name) ?? "") === value) return;
  address.searchParams.set(name, value);
  restart();
}

/** Starts afresh: streaming while the tab is shown, and polling for the inbox while it is hidden. */
export async function restart() {
  current.abort();
  const { signal } = (current = new AbortController());
  await loaded;
  for (let failures = 0; !signal.aborted; ) {
    try {
      const status = document.hidden ? await poll(signal) : await stream(signal, () => (failures = 0));
      if (status === 401) return show("signed-out");
      if (status === 403 || status === 404) return show("gone");
    } catch {
      // The loop is the handling: it tries again.
    }
    if (signal.aborted) return;
    if (!document.hidden && ++failures > 2) show("offline");
    const delay = document.hidden ? 10_000 : Math.min(200 * 2 ** failures, 5000) * (0.5 + Math.random() / 2);
    await new Promise((resolve) => setTimeout(resolve, delay));
  }
}

/** @param {string} state */
function show(state) {
  body.dataset.connection = state;
}

/** @param {AbortSignal} signal */
async function poll(signal) {
  const response = await fetch("/live/inbox", { signal, headers: { Accept: "application/json" } });
  if (response.ok) document.dispatchEvent(new CustomEvent("live:inbox", { detail: await response.text() }));
  return response.status;
}

/**
 * @param {AbortSignal} signal
 * @param {() => void} heard
 */
async function stream(signal, heard) {
  const silence = new AbortController();
  let timer = setTimeout(() => silence.abort(), silenceLimit);
  const response = await fetch(address, {
    signal: AbortSignal.any([signal, silence.signal]),
    headers: { Accept: "text/event-stream", "Last-Event-ID": cursor, "X-Page": location.pathname },
  });
  if (!response.ok || !response.body) return response.status;
  show("live");
  const opened = Date.now();
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let pending = ""; ; ) {
    const { value, done } = await reader.read();
    if (done) return response.status;
    clearTimeout(timer);
    timer = setTimeout(() => silence.abort(), silenceLimit);
    // A stream that breaks as soon as it opens still backs off.
    if (Date.now() - opened > 2000) heard();
    const events = (pending + value).split("\n\n");
    pending = events.pop() ?? "";
    for (const event of events) if (!signal.aborted) await deliver(event);
  }
}

/** @param {string} event */
async function deliver(event) {
  const lines = event.split("\n");
  const field = (/** @type {string} */ name) =>
    lines.filter((line) => line.startsWith(name + ": ")).map((line) => line.slice(name.length + 2));
  const [name] = field("event");
  const detail = field("data").join("\n");
  cursor = field("id")[0] ?? cursor;
  if (name === "html") await htmx.swap({ text: detail, target: body, sourceElement: body, swap: "none" });
  if (name) document.dispatchEvent(new CustomEvent("live:" + name, { detail }));
}

/**
 * Calls a listener with each JSON event of a name.
 * @param {string} name
 * @param {(data: any) => void} listener
 */
export function on(name, listener) {
  document.addEventListener("live:" + name, (event) =>
    listener(JSON.parse(/** @type {CustomEvent<string>} */ (event).detail)),
  );
}
