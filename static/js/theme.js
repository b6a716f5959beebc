// Runs before the first paint, so that a dark page never flashes light.
{
  const system = matchMedia("(prefers-color-scheme: dark)");
  const root = document.documentElement;
  const usual = () => root.dataset.theme || (system.matches ? "dark" : "light");
  const apply = () => root.classList.toggle("dark", (localStorage.theme ?? usual()) === "dark");
  root.classList.add("scripted");
  apply();
  system.addEventListener("change", apply);
  document.addEventListener("click", (event) => {
    if (!(event.target instanceof Element) || !event.target.closest("[data-theme-switch]")) return;
    const dark = !root.classList.contains("dark");
    if (dark === (usual() === "dark")) localStorage.removeItem("theme");
    else localStorage.theme = dark ? "dark" : "light";
    apply();
  });
}

// The server uses this browser's time zone for a person who has chosen none.
document.cookie = `openbot_zone=${Intl.DateTimeFormat().resolvedOptions().timeZone}; path=/; max-age=31536000; samesite=lax`;
