// All that comes from the nodes is shown through textContent, so it stays text.
const $ = (id) => document.getElementById(id);
const STALE_MS = 700, PLOT_MS = 30000, PLOT_METRES = 1.5, GRIP_PIXELS = 14;
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const get = (path) => fetch(path, { signal: AbortSignal.timeout(2000) });
const controls = new Map(), samples = [];
let frame = null, frameAt = -Infinity, zone = null, dragged = null;

history.replaceState(null, "", location.pathname);  // the token now travels in a cookie

async function post(path, body, note = $("message")) {
  let ok = false, message = "The monitor does not answer.";
  try {
    const headers = { "Content-Type": "application/json" };
    const response = await fetch(path, { method: "POST", headers, body: JSON.stringify(body) });
    ok = response.ok;
    ({ message } = await response.json());
  } catch { /* the message above says it */ }
  note.textContent = message;
  note.className = ok ? "" : "refused";
  return ok;
}

function addControl({ name, value, description, takes, choices }) {
  const [label, title, help, note] = ["label", "code", "small", "small"].map((tag) => document.createElement(tag));
  const input = document.createElement(choices ? "select" : "input"), kind = typeof value;
  for (const choice of choices ?? []) input.add(new Option(choice));
  if (kind === "boolean") input.type = "checkbox";
  Object.assign(input, { name, title: takes });
  [title.textContent, help.textContent] = [name, description];
  input.onchange = async () => {
    const number = kind === "number" && input.value.trim() && Number.isFinite(+input.value);
    const typed = kind === "boolean" ? input.checked : number ? +input.value : input.value;
    await post("settings", { [name]: typed }, note);
    await showSettings(name);
  };
  label.append(title, input, help, note);
  $("settings").append(label);
  controls.set(name, input);
}

async function showSettings(changed) {
  const response = await get("settings");
  for (const setting of response.ok ? await response.json() : []) {
    if (!controls.has(setting.name)) addControl(setting);
    const input = controls.get(setting.name);
    if (input !== document.activeElement || setting.name === changed) {
      input[input.type === "checkbox" ? "checked" : "value"] = setting.value;
    }
  }
}

async function showState() {
  let state = { state: "SILENT", reason: "the monitor does not answer", separation: null, scale: null };
  try { state = await (await get("state")).json(); } catch { /* shown as silent */ }
  $("status").className = $("state").textContent = state.state;
  $("reason").textContent = state.reason;
  $("separation").textContent = `separation ${state.separation === null ? "-" : `${state.separation.toFixed(2)} m to ${state.link}`}`;
  $("scale").textContent = `speed_scale ${state.scale?.toFixed(2) ?? "-"}`;
  samples.push({ at: performance.now(), ...state });
  while (samples[0].at < performance.now() - PLOT_MS) samples.shift();
  const { width, height } = $("plot"), pen = $("plot").getContext("2d");
  pen.clearRect(0, 0, width, height);
  for (const [key, top] of [["separation", PLOT_METRES], ["scale", 1]]) {
    pen.beginPath();
    samples.forEach((sample, n) => {
      if (sample[key] === null) return;
      const x = width * (1 - (performance.now() - sample.at) / PLOT_MS);
      const y = 3 + (height - 6) * (1 - Math.min(sample[key] / top, 1));
      pen[n && samples[n - 1][key] !== null ? "lineTo" : "moveTo"](x, y);
    });
    Object.assign(pen, { strokeStyle: getComputedStyle($(key)).color, lineWidth: 2 }).stroke();
  }
}

async function showOverlay() {
  const askedAt = performance.now(), response = await get("overlay.jpg");
  if (response.status !== 200) return;
  const next = await createImageBitmap(await response.blob());
  frame?.close();
  [frame, frameAt] = [next, askedAt];
  drawPicture();
}

function drawPicture() {
  const canvas = $("picture"), pen = canvas.getContext("2d");
  [canvas.width, canvas.height] = [frame?.width ?? 640, frame?.height ?? 480];
  if (frame) pen.drawImage(frame, 0, 0);
  Object.assign(pen, { strokeStyle: "cyan", fillStyle: "cyan", lineWidth: 2 });
  for (const polygon of zone?.polygons ?? []) {
    pen.beginPath();
    for (const [x, y] of polygon) {
      pen.lineTo(x * canvas.width, y * canvas.height);
      pen.fillRect(x * canvas.width - 4, y * canvas.height - 4, 8, 8);
    }
    pen.closePath();
    pen.stroke();
  }
}

function edit(name) {
  const corners = (text) => (text.match(/[^\s,()[\]]+/g) ?? []).map(Number)
    .flatMap((x, n, all) => (n % 2 ? [] : [[x, all[n + 1]]]));
  zone = name && controls.has(name) ? { name, polygons: controls.get(name).value.split(";").map(corners) } : null;
  $("editor").hidden = !zone;
  drawPicture();
}

// The pointer's place as fractions, and the corner under it, if any.
function pointed(event) {
  const box = $("picture").getBoundingClientRect(), clip = (v) => +Math.min(Math.max(v, 0), 1).toFixed(3);
  const [x, y] = [clip((event.clientX - box.x) / box.width), clip((event.clientY - box.y) / box.height)];
  const isNear = (corner) => Math.hypot((corner[0] - x) * box.width, (corner[1] - y) * box.height) < GRIP_PIXELS;
  return [[x, y], zone.polygons.flat().find(isNear)];
}

$("picture").onpointerdown = (event) => {
  if (!zone) return;
  const [place, corner] = pointed(event);
  if (!corner) zone.polygons.at(-1).push(place);
  dragged = corner ?? place;
  $("picture").setPointerCapture(event.pointerId);
  drawPicture();
};
$("picture").onpointermove = (event) => {
  if (zone && dragged) dragged.splice(0, 2, ...pointed(event)[0]);
  if (dragged) drawPicture();
};
$("picture").onpointerup = $("picture").onpointercancel = () => { dragged = null; };
$("picture").ondblclick = (event) => {
  if (!zone) return;
  const [, corner] = pointed(event);
  zone.polygons = zone.polygons.map((polygon) => polygon.filter((other) => other !== corner));
  drawPicture();
};
$("edit-workspace").onclick = () => edit("workspace");
$("edit-exclusions").onclick = () => edit("exclusions");
$("another").onclick = () => zone.polygons.push([]);
$("clear").onclick = () => { zone.polygons = [[]]; drawPicture(); };
$("cancel").onclick = () => edit(null);
$("apply").onclick = async () => {
  const text = zone.polygons.filter((polygon) => polygon.length).map((polygon) => polygon.join(" ")).join("; ");
  if (await post("settings", { [zone.name]: text })) edit(null);
  await showSettings();
};
$("capture").onclick = () => confirm("Is the cell empty of people?") && post("reference", {});
$("settings").onsubmit = (event) => event.preventDefault();

// Each waits for its answer before it asks again, so a slow browser only sees fewer frames.
async function repeat(step, pause) {
  for (;;) {
    if (!document.hidden) await step().catch(() => {});
    await sleep(pause);
  }
}
repeat(showOverlay, 60);
repeat(showState, 100);
repeat(showSettings, 2000);
setInterval(() => $("view").classList.toggle("stale", performance.now() - frameAt > STALE_MS), 100);
