// The upload page: previews the file again after each change, and saves it.

const form = document.getElementById("upload");
const [preview, lists, save] = ["preview", "lists", "save"].map((id) => document.getElementById(id));
const chooser = form.elements.file;
const [most, whole, end] = ["most", "whole", "end"].map((key) => Number(form.dataset[key]));
let pending;
let timer;
let listsImplied = false;

function showState() {
  const state = preview.firstElementChild?.dataset ?? {};
  save.disabled = state.settled !== "yes";
  lists.hidden = state.hasLists !== "yes";
  lists.classList.toggle("asks", state.asksLists === "yes");
  if (listsImplied || (state.lists && !form.elements.lists.value)) {
    listsImplied = true;
    form.elements.lists.forEach((radio) => { radio.checked = radio.value === state.lists; });
  }
}

function showProblem(textContent) {
  const alert = Object.assign(document.createElement("div"), { textContent, role: "alert" });
  alert.className = "alert alert-danger";
  preview.replaceChildren(alert);
  showState();
}

function choices() {
  const body = new FormData(form);
  if (listsImplied) body.delete("lists"); // shown as the file says, and not chosen by the user
  return body;
}

async function refresh() {
  clearTimeout(timer);
  pending?.abort();
  const file = chooser?.files[0];
  form.querySelector(".reading").hidden = Boolean(chooser && !file && !preview.firstElementChild);
  if (chooser && !file) return;
  if (file?.size > most) return showProblem(`The file is too big. The limit is ${most / 2 ** 20} MB.`);
  const body = choices();
  if (file?.size > whole) {
    body.set("file", new Blob([file.slice(0, end), file.slice(-end)]), file.name);
    body.set("cut", "yes");
  }
  const { signal } = (pending = new AbortController());
  preview.ariaBusy = save.disabled = true;
  try {
    const answer = await fetch(`${location.pathname}/preview`, { method: "POST", body, signal });
    if (!answer.ok || answer.redirected) throw new Error("The server refused. Reload the page.");
    preview.innerHTML = await answer.text();
    showState();
  } catch (error) {
    if (signal.aborted) return;
    showProblem(`The file could not be sent. If it has changed, choose it again. ${error.message}`);
  }
  preview.ariaBusy = false;
}

// Answers about one file do not carry over to the next.
function startOver() {
  const files = new DataTransfer();
  [...chooser.files].forEach((file) => files.items.add(file));
  form.reset();
  chooser.files = files.files;
  form.elements.name.placeholder = chooser.files[0]?.name ?? "";
  listsImplied = false;
  preview.replaceChildren();
  showState();
  refresh();
}

form.addEventListener("input", ({ target }) => {
  if (target.name === "lists") listsImplied = false;
  if (target === chooser) return startOver();
  if (target.name === "name") return;
  save.disabled = true;
  clearTimeout(timer);
  timer = setTimeout(refresh, target.matches("select, [type=radio], [type=file]") ? 0 : 400);
});

preview.addEventListener("click", ({ target }) => {
  const answer = target.closest("[data-option]");
  if (!answer) return;
  const field = form.elements[answer.dataset.option];
  field.value = answer.value;
  refresh();
});

// Sent by script, so that a refusal does not lose the chosen file and a big one shows progress.
form.addEventListener("submit", (event) => {
  event.preventDefault();
  const bar = form.querySelector("progress");
  const request = new XMLHttpRequest();
  save.disabled = true;
  bar.hidden = false;
  request.upload.onprogress = ({ loaded, total }) => { bar.value = loaded / total; };
  request.onloadend = () => {
    if (request.status === 200 && request.responseURL !== form.action) {
      return location.assign(request.responseURL);
    }
    bar.hidden = true;
    const refusal = request.response?.getElementById("preview");
    if (refusal) preview.replaceChildren(...refusal.childNodes);
    else showProblem(request.response?.querySelector("main")?.textContent.trim() ?? "The file could not be sent.");
    showState();
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(choices());
});

if (chooser) {
  for (const type of ["dragover", "dragleave", "drop"]) {
    document.addEventListener(type, (event) => {
      if (event.target === form.elements.items || !event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      form.classList.toggle("dragging", type === "dragover");
      if (type !== "drop") return;
      chooser.files = event.dataTransfer.files;
      startOver();
    });
  }
}

showState();
refresh();
