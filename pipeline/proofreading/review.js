"use strict";

// For each bar [seconds, tones], and for each tone [start, length, MIDI key or 0 for a drum, staff].
const { sounds, names, command } = JSON.parse(document.getElementById("data").textContent);
const doubts = [...document.querySelectorAll("#doubts li")];
const playButton = document.getElementById("play");
const speed = document.getElementById("speed");
const HARMONICS = [0, 1, 0.45, 0.25, 0.12, 0.06];
const CLOSEUP_SPACE_PX = 13;

let bar = 0;
let doubt = null;
let audio = null;
let playing = null;

function flag(name, selector) {
  for (const element of document.querySelectorAll(`.${name}`)) element.classList.remove(name);
  for (const element of selector ? document.querySelectorAll(selector) : []) element.classList.add(name);
}

function choose(number, item = doubts.find((each) => Number(each.dataset.bar) === number), scroll = true) {
  stop();
  // A doubt about a whole page or the whole score has no bar.
  bar = number || bar || 1;
  doubt = item ?? null;
  flag("chosen", `.bar[data-bar="${bar}"]` + (doubt ? `, [data-id="${doubt.dataset.id}"]` : ""));
  playButton.textContent = `Play ${names[bar - 1]}`;
  doubt?.scrollIntoView({ block: "nearest" });
  const box = document.querySelector("main .bar.chosen");
  enlarge((document.querySelector("main .ring.chosen") ?? box)?.closest(".line"));
  if (!box || !scroll) return;
  if (!box.offsetParent) document.getElementById("only-doubts").checked = false;
  const line = box.closest(".line");
  const fits = line.offsetHeight < line.parentElement.clientHeight;
  (fits ? line : (line.querySelector(".ring.chosen") ?? box)).scrollIntoView({ block: "center" });
}

// The chosen bar of both pictures at reading size, with the doubted note or staff in view.
function enlarge(line) {
  const figures = [...(line?.querySelectorAll("figure") ?? [])].map((figure) => figure.cloneNode(true));
  document.getElementById("closeup").replaceChildren(...figures);
  const middle = (element, picture) => (element.offsetTop + element.offsetHeight / 2) / picture.offsetHeight;
  for (const figure of doubt ? figures : []) figure.firstChild.append(` · ${doubt.querySelector("b").textContent}`);
  for (const picture of figures.flatMap((figure) => figure.querySelector(".picture") ?? [])) {
    const frame = Object.assign(document.createElement("div"), { className: "window" });
    picture.replaceWith(frame);
    frame.append(picture);
    picture.style.width = `${picture.dataset.spaces * CLOSEUP_SPACE_PX}px`;
    const ring = picture.querySelector(".ring.chosen");
    const box = picture.querySelector(".bar.chosen");
    const target = ring && (!box || box.offsetWidth > frame.clientWidth) ? ring : box;
    const height = ring ? middle(ring, picture) : (JSON.parse(picture.dataset.staves)[doubt?.dataset.staff] ?? 0.5);
    frame.scrollTop = height * picture.offsetHeight - frame.clientHeight / 2;
    if (target) frame.scrollLeft = target.offsetLeft + (target.offsetWidth - frame.clientWidth) / 2;
  }
}

function stepDoubt(by) {
  if (!doubts.length) return;
  const from = doubt ? doubts.indexOf(doubt) : by > 0 ? -1 : 0;
  const item = doubts.at((from + by) % doubts.length);
  choose(Number(item.dataset.bar), item);
}

function stepBar(by) {
  choose(Math.min(Math.max(bar + by, 1), sounds.length));
}

function strike(output, start, length, key) {
  const oscillator = new OscillatorNode(audio, { frequency: key ? 440 * 2 ** ((key - 69) / 12) : 130 });
  oscillator.setPeriodicWave(new PeriodicWave(audio, { imag: HARMONICS }));
  const end = start + (key ? length * 0.95 : 0.05);
  const envelope = new GainNode(audio, { gain: 0 });
  envelope.gain.setTargetAtTime(0.22, start, 0.004);
  envelope.gain.setTargetAtTime(0.09, start + 0.02, 0.35);
  envelope.gain.setTargetAtTime(0, end, 0.02);
  oscillator.connect(envelope).connect(output);
  oscillator.start(start);
  oscillator.stop(end + 0.2);
}

function play(staff) {
  if (playing) return stop();
  audio ??= new AudioContext();
  audio.resume();
  const [seconds, tones] = sounds[bar - 1];
  const stretch = 1 / Number(speed.value);
  const output = new DynamicsCompressorNode(audio);
  output.connect(audio.destination);
  const now = audio.currentTime + 0.05;
  for (const [start, length, key, own] of tones) {
    if (!staff || own === staff) strike(output, now + start * stretch, length * stretch, key);
  }
  playing = { output, timer: setTimeout(stop, 1000 * (seconds * stretch + 0.3)) };
  flag("playing", `.bar[data-bar="${bar}"]`);
  playButton.textContent = "Stop";
}

function stop() {
  if (!playing) return;
  clearTimeout(playing.timer);
  playing.output.disconnect();
  playing = null;
  flag("playing");
  playButton.textContent = `Play ${names[bar - 1]}`;
}

function showSettled() {
  const ids = doubts.filter((item) => item.querySelector("input")?.checked).map((item) => item.dataset.id);
  flag("settled", ids.map((id) => `[data-id="${id}"]`).join());
  const hint = document.getElementById("dismiss");
  hint.hidden = !ids.length;
  hint.querySelector("code").textContent = `${command} --dismiss ${ids.join()}`;
}

const KEYS = {
  j: () => stepDoubt(1),
  k: () => stepDoubt(-1),
  arrowright: () => stepBar(1),
  arrowleft: () => stepBar(-1),
  " ": () => play(0),
  s: () => play(Number(doubt?.dataset.staff ?? 0)),
  x: () => doubt?.querySelector("input")?.click(),
  escape: stop,
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key.toLowerCase()];
  // A control that the keyboard has reached keeps its own Space.
  const isTaken = event.key === " " && event.target.matches(":is(button, input, select, summary):focus-visible");
  if (!action || isTaken || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});

document.addEventListener("click", (event) => {
  const box = event.target.closest(".bar");
  const item = event.target.closest("#doubts button")?.parentElement;
  if (box) choose(Number(box.dataset.bar), undefined, false);
  if (item) choose(Number(item.dataset.bar), item);
  // After a click with the mouse, Space should play and not press the same control again.
  if (event.detail && !event.target.closest("select")) setTimeout(() => document.activeElement.blur());
});

document.addEventListener("change", showSettled);
document.getElementById("copy").addEventListener("click", () => {
  const code = document.querySelector("#dismiss code");
  navigator.clipboard.writeText(code.textContent).catch(() => (code.parentElement.open = true));
});
playButton.addEventListener("click", () => play(0));

if (doubts.length) stepDoubt(1);
else choose(1);
showSettled();
