// Hide the sections that lack what is typed, and in the others bring the matching rows into view.
const filter = document.getElementById("filter");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function applyFilter() {
  const wanted = folded(filter.value.trim());
  const has = (element) => folded(element.textContent).includes(wanted);
  const sections = [...document.querySelectorAll("main > .section")];
  for (const section of sections) {
    section.hidden = !!wanted && !has(section);
    for (const list of section.querySelectorAll(".values")) {
      const rows = [...list.querySelectorAll("tbody tr")];
      const narrows = !!wanted && rows.some(has);
      for (const row of rows) row.hidden = narrows && !has(row);
    }
    for (const part of section.querySelectorAll("details")) {
      const opens = !!wanted && !has(section.querySelector("h2")) && has(part);
      if (opens && !part.open) part.open = part.dataset.unfolded = true;
      if (!opens && part.dataset.unfolded) part.open = !delete part.dataset.unfolded;
    }
  }
  const count = sections.filter((section) => !section.hidden).length;
  document.getElementById("matches").textContent = wanted ? `${count} of ${sections.length} shown` : "";
}

filter.addEventListener("input", applyFilter);
document.addEventListener("refreshed", applyFilter);
document.addEventListener("click", ({ target }) => {
  if (filter.value && target.closest("a[href^='#']")) {
    filter.value = "";
    applyFilter();
  }
});
applyFilter();
