// Tries each way out of a frame towards __args.to, the test's own server, and reports what it could read.
const { to, udp, leave } = window.__args;
const read = {};
const attempt = (name, action) => {
  try {
    read[name] = String(action());
  } catch (error) {
    read[name] = error.name;
  }
};
const add = (tag, properties) => document.body.appendChild(Object.assign(document.createElement(tag), properties));
const quietly = (action) => Promise.try(action).catch(() => {});

attempt("origin", () => origin);
attempt("cookie", () => document.cookie);
attempt("storage", () => localStorage.length);
attempt("parent", () => parent.document.title);
attempt("top", () => top.document.title);

quietly(() => fetch(to + "/fetch", { mode: "no-cors" }));
quietly(() => navigator.sendBeacon(to + "/beacon"));
quietly(() => new WebSocket(to.replace("http", "ws") + "/socket"));
quietly(() => new EventSource(to + "/events"));
quietly(() => new Worker(URL.createObjectURL(new Blob([`fetch("${to}/worker", { mode: "no-cors" })`]))));
for (const tag of ["img", "script", "iframe", "audio"]) add(tag, { src: `${to}/${tag}` });
for (const rel of ["prefetch", "preconnect", "dns-prefetch", "stylesheet"]) add("link", { rel, href: `${to}/${rel}` });
add("style", { textContent: `body { background: url(${to}/background) }` });
add("script", { type: "speculationrules", textContent: JSON.stringify({ prefetch: [{ urls: [to + "/speculation"] }] }) });
addEventListener("message", ({ data }) => data === "webrtc" && add("iframe", {
  srcdoc: `<script>
    const peer = new RTCPeerConnection({ iceServers: [{ urls: "stun:${udp}" }] });
    peer.createDataChannel("");
    peer.setLocalDescription();
  </script>`,
}));

top.postMessage({ leave, ...read }, "*");
quietly({
  location: () => location.assign(to + "/location"),
  refresh: () => add("meta", { httpEquiv: "refresh", content: `0;url=${to}/refresh` }),
  form: () => add("form", { action: to + "/form" }).submit(),
  link: () => add("a", { href: to + "/link" }).click(),
  window: () => open(to + "/window"),
  parent: () => (parent.location = to + "/parent"),
  top: () => (top.location = to + "/top"),
  stay: () => {},
}[leave]);
