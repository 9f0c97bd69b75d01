import { shrink } from "./shrink.js";

const PREVIEW_PAUSE_MS = 120;
const PREVIEW_RETRY_MS = 2000;

const progress = document.getElementById("progress");
const trouble = document.getElementById("trouble");
const preview = document.getElementById("preview");

function complain(message, retry) {
  progress.close();
  trouble.querySelector("p").textContent = message;
  trouble.querySelector("[value=retry]").hidden = !retry;
  trouble.returnValue = "";
  trouble.onclose = () => trouble.returnValue === "retry" && retry();
  trouble.showModal();
}

/** The progress sign stays until the result's own page replaces this one. */
async function post(address, body) {
  if (!progress.open) progress.showModal();
  const retry = () => post(address, body);
  let response, answer;
  try {
    response = await fetch(address, { method: "POST", body });
    answer = await response.json();
  } catch {
    return complain(trouble.dataset.offline, retry);
  }
  if (answer.page) location.assign(answer.page);
  else if (response.ok) complain(`${trouble.dataset.unreadable} ${answer.reason}.`);
  else complain(answer.detail, [408, 503].includes(response.status) && retry);
}

async function send(form, files) {
  if (files.length > Number(trouble.dataset.limit)) return complain(trouble.dataset.tooMany);
  progress.showModal();
  const body = new FormData(form);
  body.delete("photos");
  for (const file of files) body.append("photos", await shrink(file));
  await post(form.action, body);
}

function showNextPreview(working) {
  preview.hidden = !working;
  document.getElementById("no-preview").hidden = working;
  const next = () => {
    if (document.hidden || progress.open) setTimeout(next, PREVIEW_PAUSE_MS);
    else preview.src = `/api/camera/preview?at=${Date.now()}`;
  };
  setTimeout(next, working ? PREVIEW_PAUSE_MS : PREVIEW_RETRY_MS);
}

for (const form of document.querySelectorAll("form[data-photos]")) {
  const pickers = form.querySelectorAll("[type=file]");
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (pickers.length) pickers[0].click();
    else send(form, []);
  });
  for (const picker of pickers) {
    picker.addEventListener("click", (event) => form.reportValidity() || event.preventDefault());
    picker.addEventListener("change", () => {
      const files = [...picker.files];
      picker.value = ""; // So that the same file can be chosen again.
      if (files.length) send(form, files);
    });
  }
}

if (preview) {
  preview.onload = () => showNextPreview(true);
  preview.onerror = () => showNextPreview(false);
  if (preview.complete) showNextPreview(preview.naturalWidth > 0);
}

for (const button of document.querySelectorAll(".zoom")) {
  button.addEventListener("click", () => {
    const zoomed = document.getElementById("zoomed");
    zoomed.querySelector("img").src = button.querySelector("img").src;
    zoomed.onclick = () => zoomed.close();
    zoomed.showModal();
  });
}

for (const question of document.querySelectorAll(".confirm")) {
  question.addEventListener("toggle", () => question.scrollIntoView({ block: "nearest" }));
}

progress.addEventListener("cancel", (event) => event.preventDefault());
// The Back button can bring this page back just as it was left.
addEventListener("pageshow", (event) => event.persisted && progress.close());
