// Deletes an address as most sites do: a dialog of the page's own, and then a request with no form.
const dialog = document.querySelector("dialog");
const report = document.querySelector("[role=status]");
let chosen;

for (const button of document.querySelectorAll("[data-id]")) {
  button.addEventListener("click", () => {
    chosen = button;
    dialog.querySelector("h2").textContent = `Delete ${button.dataset.name}?`;
    dialog.showModal();
  });
}

dialog.addEventListener("click", async ({ target }) => {
  if (!target.matches("button")) return;
  dialog.close();
  if (target.value !== "yes") return;
  const { id, name } = chosen.dataset;
  const row = chosen.closest("tr");
  report.textContent = `Deleting ${name}…`;
  const answer = await fetch(`/api/addresses/${id}`, { method: "DELETE" }).catch(() => null);
  if (answer?.ok) row.remove();
  report.textContent = answer?.ok ? `${name} was deleted.` : `${name} could not be deleted.`;
});
