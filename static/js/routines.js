// Starts a new routine in this browser's time zone.
const zone = document.getElementById("zone");
if (zone instanceof HTMLInputElement) zone.value ||= Intl.DateTimeFormat().resolvedOptions().timeZone;
