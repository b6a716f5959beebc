// Moves a widget's own data from and to the server, where the jobs check it.

/** @param {string} name */
export async function load(name) {
  const response = await fetch(`/data/${name}`);
  return response.json();
}

/**
 * @param {string} name
 * @param {() => unknown} data
 */
export function saveOnClick(name, data) {
  document.querySelector("#save").addEventListener("click", async () => {
    await fetch(`/data/${name}`, { method: "POST", body: JSON.stringify(data()) });
    document.querySelector("output").textContent = "Saved";
  });
}
