// The switch for this browser's notifications.
import { notifying, toast } from "./app.js";

const box = /** @type {HTMLInputElement} */ (document.getElementById("notify"));
box.checked = notifying();
box.addEventListener("change", async () => {
  localStorage.notify = box.checked ? "on" : "off";
  if (box.checked && (await window.Notification?.requestPermission()) !== "granted") {
    toast(
      "This browser does not allow notifications here. Allow them in its site settings; they need HTTPS or localhost.",
    );
  }
  box.checked = notifying();
});
