// Follow the server. Only the blocks that changed are replaced, so that the reader keeps their
// place and other animations play on.
const REGIONS = "#figmake-pages, #figmake-failures, #figmake-problems, .page > .masthead, .page > main";
const regions = (page) => [...page.querySelectorAll(REGIONS)];
const status = document.getElementById("figmake-status");
const activity = document.getElementById("figmake-activity");
const STATES = {
  building: ["Building", "warn"],
  ready: ["Watching", "good"],
  stopped: ["Building has stopped", "bad"],
};
const markupOf = new WeakMap(); // each block as the server sent it, before anyone used it
let shownVersion, latestVersion, events, refreshing;

function remember(page) {
  for (const region of regions(page)) {
    for (const block of region.childNodes) markupOf.set(block, block.outerHTML ?? block.data);
  }
}

function patch(region, fresh) {
  const spare = Map.groupBy(region.childNodes, (block) => markupOf.get(block));
  const blocks = [...fresh.childNodes].map((block) => spare.get(markupOf.get(block))?.shift() ?? block);
  for (const block of blocks.filter((block) => block.parentNode === fresh && block.id)) {
    for (const part of block.querySelectorAll("details[id]")) {
      part.open = document.getElementById(part.id)?.open ?? part.open;
    }
  }
  for (const block of [...spare.values()].flat()) block.remove();
  let next = region.firstChild;
  for (const block of blocks) {
    if (block === next) next = next.nextSibling;
    else region.insertBefore(block, next);
  }
}

function keepingPlace(change) {
  const inView = [...document.getElementById("main").children]
    .map((block) => [block, block.id, block.getBoundingClientRect()])
    .filter(([, , box]) => box.bottom > 0 && box.top < innerHeight);
  const [offset, focus] = [scrollY, document.activeElement.id];
  change();
  const moves = inView.flatMap(([block, id, box]) => {
    const now = block.isConnected ? block : document.getElementById(id);
    return now ? [scrollY + now.getBoundingClientRect().top - box.top] : [];
  });
  scrollTo(scrollX, offset && (moves[0] ?? offset));
  document.getElementById(focus)?.focus({ preventScroll: true });
}

async function refresh() {
  const response = await fetch(location.pathname);
  if (response.status === 404) return location.assign("/");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  // A page of another kind has other styles and scripts.
  if (page.title !== document.title) return location.reload();
  remember(page);
  keepingPlace(() => {
    const fresh = regions(page);
    regions(document).forEach((region, index) => patch(region, fresh[index]));
    document.dispatchEvent(new Event("refreshed"));
  });
}

async function catchUp() {
  if (refreshing) return;
  refreshing = true;
  try {
    while (shownVersion !== latestVersion) {
      const version = latestVersion;
      await refresh();
      shownVersion = version;
    }
  } catch (error) {
    console.warn(error); // the next event tries again
  }
  refreshing = false;
}

function setStatus(text, tone) {
  if (status.textContent !== text) status.textContent = text;
  status.className = `badge ${tone}`;
}

// A browser allows few connections to one server, so a hidden tab gives its own up.
function connect() {
  events?.close();
  if (document.hidden) return;
  events = new EventSource("/events");
  events.onerror = () => {
    setStatus("Stopped", "bad");
    activity.textContent = "";
    if (events.readyState === EventSource.CLOSED) setTimeout(connect, 1000); // it has given up
  };
  events.onmessage = ({ data }) => {
    const { version, state, running } = JSON.parse(data);
    setStatus(...STATES[state]);
    activity.textContent = running.length ? `Running ${running.join("; ")}` : "";
    latestVersion = version;
    catchUp();
  };
}

// The page can scroll clear of the panel of problems.
new ResizeObserver(([{ target }]) => {
  document.body.style.paddingBottom = `${target.offsetHeight}px`;
}).observe(document.getElementById("figmake-problems"));

remember(document);
document.addEventListener("visibilitychange", connect);
connect();
