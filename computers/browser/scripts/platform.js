// Runs in the page's own world, and stands in for the parts of a desktop that lie outside the browser: the printer,
// the file dialogs, the clipboard and devices. A page that tampers with it can only keep its own requests from us.
(() => {
  "use strict";

  const { apply } = Reflect;
  const { dispatchEvent: dispatch } = EventTarget.prototype;
  const { CustomEvent: Report } = window;
  /** The interfaces that only some pages have, or that TypeScript does not know. @type {any} */
  const page = window;

  const wire = document.createElementNS("http://www.w3.org/1999/xhtml", "i");
  let greeted = false;
  /** No listener runs while a popup is held at its start, so there this is tried again when it is needed. */
  function greet() {
    if (greeted) return;
    document.adoptNode(wire); // a popup replaces its first document
    greeted = !apply(dispatch, window, [new SubmitEvent("openbot-platform", { submitter: wire, cancelable: true })]);
  }
  greet();
  /** @type {(type: string, detail?: string) => void} */
  const tell = (type, detail) => {
    greet();
    apply(dispatch, wire, [new Report(type, { detail })]);
  };

  /** @type {(owner: any, name: string, around: (original: Function, self: any, args: any[]) => unknown) => void} */
  function wrap(owner, name, around) {
    if (owner?.[name]) owner[name] = new Proxy(owner[name], { apply: around });
  }

  /** Keeps the action under way from ending, until the returned function is called: hooks.js waits for short timers. */
  function holdAction() {
    const timer = setTimeout(() => {}, 600);
    return () => clearTimeout(timer);
  }

  // These drop the window's listeners, and with them the one that hears the greeting.
  for (const name of greeted ? [] : ["open", "write", "writeln"]) {
    wrap(Document.prototype, name, (original, self, args) => {
      greet();
      dispatchEvent(new Event("openbot-ask"));
      return apply(original, self, args);
    });
  }

  wrap(window, "print", () => {
    dispatchEvent(new Event("beforeprint"));
    tell("print");
    dispatchEvent(new Event("afterprint"));
  });

  wrap(page.Clipboard?.prototype, "writeText", (original, self, args) =>
    apply(original, self, args).then(() => tell("copied", String(args[0]))).finally(holdAction()));
  /** @param {ClipboardItem[]} items */
  async function reportItems(items) {
    const item = items.find((each) => each.types.includes("text/plain"));
    tell("copied", item ? await (await item.getType("text/plain")).text() : "(something other than text)");
  }
  wrap(page.Clipboard?.prototype, "write", (original, self, args) =>
    apply(original, self, args).then(() => reportItems([...args[0]])).finally(holdAction()));

  /** What cannot work, under the names in platform.go. @type {[string, any, ...string[]][]} */
  const unavailable = [
    ["camera", page.MediaDevices?.prototype, "getUserMedia"],
    ["screen", page.MediaDevices?.prototype, "getDisplayMedia"],
    ["location", page.Geolocation?.prototype, "getCurrentPosition", "watchPosition"],
    ["notifications", page.Notification, "requestPermission"],
    ["clipboard", page.Clipboard?.prototype, "read", "readText"],
    ["share", Navigator.prototype, "share"],
    ["folder", window, "showDirectoryPicker"],
    ["payment", page.PaymentRequest?.prototype, "show"],
    ["device", page.USB?.prototype, "requestDevice"],
    ["device", page.HID?.prototype, "requestDevice"],
    ["device", page.Bluetooth?.prototype, "requestDevice"],
    ["device", page.Serial?.prototype, "requestPort"],
  ];
  for (const [feature, owner, ...names] of unavailable) {
    for (const name of names) {
      wrap(owner, name, (original, self, args) => {
        tell("unavailable", feature);
        return apply(original, self, args);
      });
    }
  }
  for (const name of ["get", "create"]) {
    wrap(page.CredentialsContainer?.prototype, name, (original, self, args) => {
      // A conditional request only offers passkeys beside a form, and nothing waits for it.
      if (!args[0]?.publicKey || args[0].mediation === "conditional") return apply(original, self, args);
      tell("unavailable", "passkey");
      return Promise.reject(new DOMException("There is no authenticator.", "NotAllowedError"));
    });
  }

  /**
   * A handle to a file in the site's private storage. What the page writes to it is downloaded.
   * @param {string} name
   * @param {Blob} [content]
   */
  async function handleFor(name, content) {
    const root = await navigator.storage.getDirectory();
    const folder = await root.getDirectoryHandle(".dialogs", { create: true });
    const handle = await folder.getFileHandle(name.replace(/[/\\]/g, "_"), { create: true });
    const first = await handle.createWritable();
    await first.write(content ?? "");
    await first.close();
    wrap(handle, "createWritable", async (original, self, args) =>
      downloading(handle, await apply(original, self, args)));
    return handle;
  }

  /**
   * A stream into a file, which is downloaded when the stream is closed, by a call or by a pipe.
   * @param {FileSystemFileHandle} handle
   * @param {FileSystemWritableFileStream} file
   */
  function downloading(handle, file) {
    const close = async () => {
      await file.close();
      const href = URL.createObjectURL(await handle.getFile());
      Object.assign(document.createElement("a"), { href, download: handle.name }).click();
    };
    const stream = new WritableStream({ write: (chunk) => file.write(chunk), abort: () => file.abort(), close });
    return Object.assign(stream, {
      write: file.write.bind(file), seek: file.seek.bind(file), truncate: file.truncate.bind(file),
    });
  }

  wrap(window, "showSaveFilePicker", (_original, _self, [options]) => {
    holdAction();
    return handleFor(options?.suggestedName || "download");
  });
  wrap(window, "showOpenFilePicker", async (_original, _self, [options]) => {
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: !!options?.multiple });
    await new Promise((chosen) => {
      input.onchange = chosen;
      input.click();
    });
    holdAction();
    return Promise.all([...(input.files ?? [])].map((file) => handleFor(file.name, file)));
  });
})();
