// Chooses what is shown. All content is already in the page, so nothing here writes markup.

const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const canvas = document.querySelector(".canvas");
const shapes = new Map(all("[data-node]").map((shape) => [shape.dataset.node, shape]));
const SMALLEST_SCALE = 0.66; // below which the labels cannot be read

function showRoute(parts) {
  const taken = new Set(parts.split(" "));
  for (const part of all("[data-part]")) part.classList.toggle("taken", taken.has(part.dataset.part));
}

// Makes a node the diagram's one stop for the Tab key, and scrolls the diagram alone to it.
function markNode(id) {
  for (const [name, shape] of shapes) {
    shape.setAttribute("aria-current", name === id);
    shape.setAttribute("tabindex", name === id ? 0 : -1);
  }
  if (!shapes.has(id)) return;
  const box = shapes.get(id).getBoundingClientRect();
  const view = canvas.getBoundingClientRect();
  if (box.top < view.top || box.bottom > view.bottom) {
    canvas.scrollTop += (box.top + box.bottom - view.top - view.bottom) / 2;
  }
  if (box.left < view.left || box.right > view.right) {
    canvas.scrollLeft += (box.left + box.right - view.left - view.right) / 2;
  }
}

function reveal(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 40 || top > innerHeight - 160) element.scrollIntoView();
}

// `choose` is told of a click or Enter, `move` of the arrow keys that go between nodes.
function listenToDiagram({ order, choose, move, turn }) {
  if (!canvas) return;
  canvas.addEventListener("click", (event) => {
    const shape = event.target.closest("[data-node]");
    if (shape) choose(shape.dataset.node);
  });
  canvas.addEventListener("keydown", (event) => {
    const id = event.target.dataset.node;
    if (!id || event.altKey || event.ctrlKey || event.metaKey) return;
    const at = order.indexOf(id);
    const places = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: order.length - 1 };
    if (event.key in places) {
      const next = order[places[event.key]] ?? id;
      move(next);
      shapes.get(next).focus({ preventScroll: true });
    } else if (event.key === "Enter" || event.key === " ") choose(id);
    else if (turn && event.key === "ArrowRight") turn(1);
    else if (turn && event.key === "ArrowLeft") turn(-1);
    else return;
    event.preventDefault();
  });
}

function setUpGraph(chooser) {
  const panels = new Map(all(".panel").map((panel) => [panel.id, panel]));
  const routes = new Map(all("a[data-route]").map((link) => [link.dataset.run, link.dataset.route]));
  const runsAt = (id) => all("button[data-run]", panels.get(id)).map((button) => button.dataset.run);
  let node, run;

  function show(id, wanted = run) {
    const runs = runsAt(id);
    node = id;
    run = runs.includes(wanted) ? wanted : runs[0];
    for (const [name, panel] of panels) panel.hidden = name !== id;
    for (const part of all("[data-of-run]", panels.get(id))) part.hidden = part.dataset.ofRun !== run;
    for (const button of all("button[data-run]", panels.get(id))) {
      button.setAttribute("aria-pressed", button.dataset.run === run);
    }
    chooser.value = id;
    markNode(id);
    showRoute(routes.get(run) ?? "");
  }

  // The address names the place, then the node and the run, as in "#writes/n4/76ea7973b31b".
  // A step that only turns the page replaces the entry, so that Back is not spent on it.
  function go(place, id = node, wanted = run, how = "pushState") {
    if (id) show(id, wanted);
    const address = `#${[place, node, run].filter(Boolean).map(encodeURIComponent).join("/")}`;
    if (address !== location.hash) history[how](null, "", address);
  }

  function followAddress() {
    const [place, id, wanted] = location.hash.slice(1).split("/").map(decoded);
    const named = [id, place, ...panels.keys()].find((one) => panels.has(one));
    if (named) show(named, wanted ?? null);
    return place;
  }

  function goTo(place) {
    for (const one of all(".found")) one.classList.remove("found");
    const target = document.getElementById(place);
    target?.scrollIntoView();
    if (target?.matches(".edit")) {
      target.classList.add("found");
      target.focus({ preventScroll: true });
    }
  }

  function choose(id) {
    go("graph", id);
    reveal(panels.get(id));
  }

  function turn(by) {
    const runs = runsAt(node);
    go("graph", node, runs.at((runs.indexOf(run) + by) % runs.length), "replaceState");
  }

  listenToDiagram({ order: [...panels.keys()], choose, turn, move: (id) => go("graph", id, run, "replaceState") });
  chooser.addEventListener("change", () => go("graph", chooser.value));
  addEventListener("hashchange", () => goTo(followAddress()));
  document.addEventListener("click", (event) => {
    const chosen = event.target.closest('[data-run], a[href^="#"]');
    if (!chosen || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    const place = chosen.getAttribute("href")?.slice(1);
    const wanted = chosen.dataset.run;
    if (wanted) go("graph", [node, ...panels.keys()].find((id) => runsAt(id).includes(wanted)), wanted);
    else if (panels.has(place)) go("graph", place);
    else go(place);
    if (place) goTo(place);
  });
  goTo(followAddress());
}

function decoded(text) {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function setUpTimeline(timeline) {
  const moment = (id) => timeline.querySelector(`[data-moment="${id}"]`);
  const order = [...shapes.keys()].filter(moment);
  showRoute(timeline.dataset.route);
  markNode(order.at(-1));
  function choose(id) {
    if (!moment(id)) return;
    markNode(id);
    moment(id).focus();
    if (location.hash !== `#${id}`) history.pushState(null, "", `#${id}`);
  }
  const followAddress = () => shapes.has(location.hash.slice(1)) && choose(location.hash.slice(1));
  addEventListener("hashchange", followAddress);
  followAddress();
  listenToDiagram({ order, choose, move: markNode });
}

function setUpZoom(picture, button) {
  const width = picture.getAttribute("width");
  picture.style.minWidth = `${width * SMALLEST_SCALE}px`;
  picture.closest(".bench").style.setProperty("--map", `${width * 0.85 + 20}px`);
  button.hidden = canvas.scrollHeight <= canvas.clientHeight && canvas.scrollWidth <= canvas.clientWidth;
  button.addEventListener("click", () => {
    button.setAttribute("aria-pressed", canvas.classList.toggle("fitted"));
    markNode(canvas.querySelector('[aria-current="true"]')?.dataset.node);
  });
}

if (canvas) setUpZoom(canvas.querySelector("svg"), document.getElementById("fit"));
const chooser = document.getElementById("chooser");
if (chooser) setUpGraph(chooser);
else setUpTimeline(document.getElementById("timeline"));
