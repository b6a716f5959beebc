// Subscribes this browser to Web Push. Until then it has no service worker.
import { toast } from "./app.js";

const row = /** @type {HTMLElement} */ (document.getElementById("this-device"));
const form = /** @type {HTMLFormElement} */ (row.querySelector("form"));
const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));

button.addEventListener("click", async () => {
  button.classList.add("busy");
  try {
    field("subscription").value = JSON.stringify(await subscribe());
    field("name").value = deviceName();
    form.submit();
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
    button.classList.remove("busy");
  }
});

/** @param {string} name */
function field(name) {
  return /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
}

async function subscribe() {
  if (!window.PushManager || !navigator.serviceWorker)
    throw new Error("This browser takes no push notifications here. They need HTTPS, and on iOS the Home Screen.");
  if ((await Notification.requestPermission()) !== "granted")
    throw new Error("Notifications are blocked. Allow them in the browser's site settings, and try again.");
  await navigator.serviceWorker.register("/worker.js");
  const { pushManager } = await navigator.serviceWorker.ready;
  // A subscription that the server does not list may have ended, or be bound to another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  return pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: button.dataset.key }).catch((error) => {
    throw new Error(`The browser could not reach its push service: ${error.message}`);
  });
}

function deviceName() {
  const first = (/** @type {string[]} */ names) => names.find((name) => navigator.userAgent.includes(name));
  const browser = first(["Firefox", "Edg", "Chrome", "Safari"])?.replace("Edg", "Edge") ?? "A browser";
  const system = first(["iPhone", "iPad", "Android", "Windows", "Mac", "Linux"]);
  return system ? `${browser} on ${system}` : browser;
}

// The server knows a device by a digest of its address.
const registration = await navigator.serviceWorker?.getRegistration();
const subscription = await registration?.pushManager?.getSubscription();
if (subscription) {
  const digest = await crypto.subtle.digest("SHA-256", new TextEncoder().encode(subscription.endpoint));
  const id = Array.from(new Uint8Array(digest, 0, 16), (byte) => byte.toString(16).padStart(2, "0")).join("");
  const badge = document.querySelector(`[data-device="${id}"] .badge`);
  badge?.removeAttribute("hidden");
  if (badge) row.remove();
}
