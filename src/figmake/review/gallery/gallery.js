const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const posters = document.getElementById("posters");
const announcement = document.getElementById("announcement");
const isPressed = (button) => button.getAttribute("aria-pressed") === "true";
let fading;

function announce(text, kind = "") {
  clearTimeout(fading);
  announcement.textContent = text;
  announcement.className = `muted ${kind}`;
}

function applyTools() {
  for (const pane of all(".pane[data-repeats]:not(:has(*))")) {
    pane.append(pane.previousElementSibling.firstElementChild.cloneNode(true));
  }
  for (const source of all(".pane source")) {
    source.media = isPressed(posters) ? "all" : "not all";
  }
}

async function copy(button) {
  const markup = button.closest(".embed")?.querySelector("pre:not([hidden])");
  try {
    await navigator.clipboard.writeText(markup?.textContent ?? button.dataset.copy);
    announce("Copied", "copied");
  } catch {
    getSelection().selectAllChildren(markup ?? button);
    announce("This browser allows no copying here. The text is selected instead.", "copied");
  }
  fading = setTimeout(announce, 2000, "");
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (button?.matches("[data-copy]")) {
    copy(button);
  } else if (button?.matches("[data-show]")) {
    document.body.dataset.shown = button.dataset.show;
    for (const other of all("[data-show]")) other.setAttribute("aria-pressed", other === button);
  } else if (button === posters) {
    posters.setAttribute("aria-pressed", !isPressed(posters));
    applyTools();
  }
});

document.addEventListener("change", ({ target }) => {
  if (!target.matches(".embed select")) return;
  all("pre", target.closest(".embed")).forEach((markup, index) => {
    markup.hidden = index !== target.selectedIndex;
  });
});

document.addEventListener("refreshed", applyTools);
posters.setAttribute("aria-pressed", matchMedia("(prefers-reduced-motion: reduce)").matches);
applyTools();
