// The microphone button: it records until pressed again, and types what was said at the caret. Nothing is sent on.
import { toast } from "./app.js";

const longest = 10 * 60_000;
const sampleRate = 16_000;
const button = /** @type {HTMLButtonElement | null} */ (document.getElementById("dictate"));
/** @type {MediaRecorder | undefined} */
let recorder;
/**
 * A recording that could not be transcribed, which the next press sends again.
 * @type {Blob | undefined}
 */
let kept;

if (button) {
  button.hidden = false;
  button.addEventListener("click", () => (recorder ? recorder.stop() : dictate(button)));
}

/** @param {HTMLButtonElement} button */
async function dictate(button) {
  if (button.classList.contains("busy")) return;
  button.classList.add("busy");
  const again = kept;
  kept = undefined;
  try {
    const audio = again ?? (await toWave(await record(button)));
    const text = await transcribe(audio).catch((error) => {
      if (again) throw error;
      kept = audio;
      throw new Error(`${error.message.replace(/\.?$/, ".")} Press the microphone to send the same recording again.`);
    });
    if (!text) throw new Error("Nothing was heard. Check the microphone and try again.");
    type(/** @type {HTMLTextAreaElement} */ (button.form?.querySelector("textarea")), text);
  } catch (error) {
    toast(/** @type {Error} */ (error).message);
  }
  button.classList.remove("busy");
}

/** @param {HTMLButtonElement} button */
async function record(button) {
  const stream = await navigator.mediaDevices?.getUserMedia({ audio: true }).catch(() => undefined);
  if (!stream) throw new Error("No microphone is available. Allow it in the browser's site settings; it needs HTTPS.");
  const current = (recorder = new MediaRecorder(stream));
  /** @type {Promise<Blob>} */
  const recorded = new Promise((resolve) => (current.ondataavailable = ({ data }) => resolve(data)));
  const timer = setTimeout(() => current.stop(), longest);
  current.start();
  button.classList.remove("busy");
  button.ariaPressed = "true";
  const audio = await recorded;
  clearTimeout(timer);
  recorder = undefined;
  for (const track of stream.getTracks()) track.stop();
  button.ariaPressed = "false";
  button.classList.add("busy");
  return audio;
}

/**
 * Each browser records in a format of its own, and WAV is the one that every service reads.
 * @param {Blob} audio
 */
async function toWave(audio) {
  const decoder = new OfflineAudioContext(1, 1, sampleRate);
  const sound = await decoder.decodeAudioData(await audio.arrayBuffer()).catch(() => undefined);
  if (!sound) throw new Error("The recording was too short. Press the microphone, speak, and press it again.");
  const samples = Int16Array.from(sound.getChannelData(0), (value) => Math.max(-1, Math.min(1, value)) * 0x7fff);
  return new Blob([
    "RIFF",
    Uint32Array.of(36 + samples.byteLength),
    "WAVEfmt ",
    Uint32Array.of(16),
    Uint16Array.of(1, 1),
    Uint32Array.of(sampleRate, sampleRate * 2),
    Uint16Array.of(2, 16),
    "data",
    Uint32Array.of(samples.byteLength),
    samples,
  ]);
}

/**
 * @param {Blob} body
 * @returns {Promise<string>}
 */
async function transcribe(body) {
  const headers = { Accept: "application/json", "Content-Type": "audio/wav" };
  const answer = await fetch("/dictation", { method: "POST", headers, body })
    .then((response) => response.json())
    .catch(() => ({ error: "The server could not be reached." }));
  if (answer.error) throw new Error(answer.error);
  return answer.text;
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {string} text
 */
function type(box, text) {
  const space = /\S$/.test(box.value.slice(0, box.selectionStart)) ? " " : "";
  box.setRangeText(space + text, box.selectionStart, box.selectionEnd, "end");
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
}
