// A table that is too wide for a phone shows each row as a list, so that no column is hidden.
function stackWideTables() {
  for (const table of document.querySelectorAll("main table:has(thead)")) {
    const frame = table.closest(".scroll") ?? table;
    table.classList.remove("stacked");
    if (innerWidth > 600 || frame.scrollWidth <= frame.clientWidth) continue;
    const headings = [...table.tHead.rows[0].cells].map((cell) => cell.textContent);
    for (const cell of table.querySelectorAll("td")) cell.dataset.label = headings[cell.cellIndex];
    table.classList.add("stacked");
  }
}

addEventListener("resize", stackWideTables);
document.addEventListener("refreshed", stackWideTables);
document.addEventListener("toggle", stackWideTables, true);
stackWideTables();
