// The service worker shows what is pushed and opens it at a tap. It answers no request, and caches nothing.
const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

worker.addEventListener("install", () => worker.skipWaiting());

worker.addEventListener("push", (event) => {
  const { title, body, tag, link } = event.data?.json() ?? {};
  // An open page uses the same tag for the same approval, so there is one notification of it.
  const options = { body, tag, data: link, icon: "/static/any/icons/192.png" };
  event.waitUntil(worker.registration.showNotification(title, options));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(show(new URL(event.notification.data).pathname));
});

/**
 * Another page is never sent elsewhere, since something may be typed in it.
 * @param {string} path
 */
async function show(path) {
  const pages = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const page = pages.find(({ url }) => new URL(url).pathname === path);
  await (page ? page.focus() : worker.clients.openWindow(path));
}
