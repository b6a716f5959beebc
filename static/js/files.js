// Keeps a channel's Files tab up to date while it is shown.
import { on } from "./live.js";

const pane = /** @type {HTMLElement} */ (document.getElementById("files"));
const address = () => (pane.querySelector("[data-refresh]") ?? pane).getAttribute("data-refresh") ?? "";
let outdated = false;
let refreshing = false;

async function refresh() {
  outdated = true;
  if (refreshing) return;
  refreshing = true;
  try {
    // What is being typed in a dialog is left alone until that closes.
    while (outdated && pane.offsetParent && !pane.querySelector("dialog:is([open], :popover-open)")) {
      outdated = false;
      const asked = address();
      const response = await fetch(asked, { headers: { "HX-Request": "true" } });
      const text = await response.text();
      // The person may have opened something else meanwhile.
      if (address() !== asked) outdated = true;
      else if (response.status === 200) await htmx.swap({ text, target: pane, sourceElement: pane, swap: "innerMorph" });
    }
  } catch {
    // The live connection asks for a refresh when the server is back.
  } finally {
    refreshing = false;
  }
}

on("files", refresh);
for (const type of ["shown", "toggle"]) pane.addEventListener(type, refresh, true);

// The page's address names what the tab shows, so that a reload or a refused form comes back to it.
function keepAddress() {
  const path = new URL(address(), location.href).searchParams.get("path");
  if (!pane.offsetParent || path === null) return;
  const query = new URLSearchParams(path === "." ? { tab: "files" } : { tab: "files", path });
  history.replaceState(history.state, "", `?${query}`);
}
pane.addEventListener("shown", keepAddress);
new MutationObserver(keepAddress).observe(pane, { childList: true, subtree: true, attributeFilter: ["data-refresh"] });
