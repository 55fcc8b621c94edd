// The small behaviours that pages ask for with data attributes.

// data-unless="ID": hidden while the field with that id has a value.
function hideUnneeded() {
  document.querySelectorAll("[data-unless]").forEach((field) => {
    field.parentElement.hidden = Boolean(document.getElementById(field.dataset.unless).value);
  });
}
hideUnneeded();
document.addEventListener("change", hideUnneeded);

// data-copy="ID": a button that copies the text of the element with that id.
document.addEventListener("click", async ({ target }) => {
  if (!target.dataset?.copy) return;
  const source = document.getElementById(target.dataset.copy);
  getSelection().selectAllChildren(source);
  // Browsers offer the clipboard only on loopback and HTTPS.
  await navigator.clipboard?.writeText(source.textContent);
  target.textContent = navigator.clipboard ? "Copied" : "Selected";
});

// data-submit: a field that sends its form when it changes.
document.addEventListener("change", ({ target }) => {
  if ("submit" in target.dataset) target.form.requestSubmit();
});

// A click anywhere else closes a menu.
document.addEventListener("click", ({ target }) => {
  document.querySelectorAll(".menu[open]").forEach((menu) => { menu.open = menu.firstElementChild.contains(target); });
});

// On Back, a refused form returns with its corrected text, to which its errors no longer apply.
addEventListener("pageshow", ({ persisted }) => {
  if (persisted || performance.getEntriesByType("navigation")[0].type === "back_forward") {
    document.querySelectorAll("#launch [role=alert]").forEach((error) => error.remove());
  }
});

// Polling pauses in a hidden tab.
document.addEventListener("htmx:before:request", (event) => {
  const polls = event.detail.ctx.sourceElement.getAttribute("hx-trigger")?.startsWith("every");
  if (polls && document.hidden) event.preventDefault();
});

// A reload for finished work would cancel a click that is on its way. The wait has an end, since
// the page stays if that was a download.
const LEAVING_MS = 5000;
let leftAt = -Infinity;
addEventListener("beforeunload", () => { leftAt = performance.now(); });
document.addEventListener("htmx:after:request", (event) => {
  if (event.detail.ctx.hx.refresh && performance.now() - leftAt < LEAVING_MS) event.preventDefault();
});

// data-item and data-in-poset: a button that adds an item to the launch form's list or poset.
document.addEventListener("click", ({ target }) => {
  if (!target.dataset?.item) return;
  const box = document.querySelector("#launch textarea");
  const line = box.value.split("\n").at(-1).trim();
  if ("unless" in box.dataset) {
    box.value += (!line || line.endsWith(">") ? "" : " > ") + target.dataset.inPoset;
  } else {
    box.value += (line ? "\n" : "") + target.dataset.item;
  }
  box.dispatchEvent(new Event("input", { bubbles: true }));
  box.focus();
});
