
const POLL = 2500; // ms
const SETTLING = 600; // ms in which a button that has just come or moved takes no click
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// A link may carry a token after "#", which no server or log sees. It leaves the address at once.
function signInFromLink() {
  const form = document.getElementById("sign-in");
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token) history.replaceState(null, "", location.pathname + location.search);
  if (!form) return;
  if (!form.back.value.includes("#")) form.back.value += location.hash;
  if (!token) return;
  form.token.value = token;
  form.submit();
}

function showTimes() {
  const words = new Intl.RelativeTimeFormat("en");
  for (const time of all("time")) {
    const then = new Date(time.dateTime);
    const minutes = Math.max(0, (Date.now() - then) / 60_000);
    const [unit, size] = [["day", 1440], ["hour", 60], ["minute", 1]].find(([, size]) => minutes >= size) ?? [];
    const text = unit ? words.format(-Math.floor(minutes / size), unit) : "just now";
    if (time.textContent !== text) time.textContent = text;
    time.title = then.toLocaleString();
  }
}

// Buttons are held with aria-disabled, since `disabled` would take the focus away.
const holds = new WeakMap();
function hold(element, ms) {
  const buttons = all(".actions button:not([type=button])", element);
  for (const button of buttons) button.ariaDisabled = "true";
  clearTimeout(holds.get(element));
  const release = () => buttons.forEach((button) => (button.ariaDisabled = null));
  if (ms) holds.set(element, setTimeout(release, ms));
}

// Opening a form hides the other buttons, so that nobody types an edit and approves the original.
function unfold(form) {
  form.hidden = false;
  (form.querySelector("textarea, input:not([type=hidden])") ?? form.querySelector("[data-back]")).focus();
  if (!form.closest(".settled")) hold(form.closest(".ask, [data-live]"), SETTLING);
}

function fold(form) {
  form.hidden = true;
  document.querySelector(`[aria-controls="${form.getAttribute("id")}"]`).focus();
  if (!form.closest(".settled")) hold(form.closest(".ask, [data-live]"), SETTLING);
}

let isLeaving = false;
addEventListener("click", ({ target }) => {
  if (target.matches("[aria-controls]")) unfold(document.getElementById(target.getAttribute("aria-controls")));
  if (target.matches("[data-back]")) fold(target.form);
});
addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Escape" && !isComposing && target.closest(".folded")) fold(target.closest(".folded"));
});
addEventListener("input", ({ target }) => target.closest(".ask")?.classList.add("touched"));
addEventListener("submit", (event) => {
  if (!event.target.closest(".actions")) return;
  if (isLeaving || event.submitter?.ariaDisabled) return event.preventDefault();
  isLeaving = true;
  event.submitter?.setAttribute("aria-busy", "true");
  setTimeout(() => (isLeaving = false), 10_000); // the person may have stopped the loading
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A card is never replaced or taken from under a reader: it is marked, and new ones come last.
function updateCards(fresh) {
  for (const { dataset, textContent } of all("[data-fate]", fresh)) {
    const card = document.getElementById(dataset.fate);
    card?.classList.add("settled");
    card?.querySelector(".fate").replaceChildren(textContent);
    if (card) hold(card);
  }
  for (const card of all("#cards > .ask", fresh)) {
    if (!document.getElementById(card.id)) document.getElementById("cards").append(card);
  }
}

// Replaces all but the focused element and those around it. Says whether nothing old is left.
function patch(old, fresh) {
  if (!old.contains(document.activeElement)) {
    old.replaceWith(fresh);
    return true;
  }
  const [olds, news] = [[...old.childNodes], [...fresh.childNodes]];
  if (olds.length > news.length || !old.cloneNode().isEqualNode(fresh.cloneNode())) return false;
  old.append(...news.slice(olds.length));
  return olds.map((child, place) => patch(child, news[place])).every(Boolean);
}

// Any other part follows the server's text of it. A "still" one waits while a link of it is aimed at.
const served = new Map(all("[data-live]").map((part) => [part.id, part.outerHTML]));
function updatePart(part, fresh) {
  const selection = getSelection();
  const isInUse =
    part.querySelector(".folded:not([hidden])") ||
    (!selection.isCollapsed && selection.containsNode(part, true)) ||
    (part.dataset.live === "still" && part.querySelector("a:hover, a:focus"));
  const text = fresh?.outerHTML;
  if (!fresh || isInUse || served.get(part.id) === text) return;
  const folds = all("details", fresh);
  all("details", part).forEach((old, place) => folds[place]?.toggleAttribute("open", old.open));
  served.set(part.id, patch(part, fresh) && text);
}

function update(fresh) {
  const topOf = (card) => Math.round(card.getBoundingClientRect().top);
  const tops = new Map(all(".ask").map((card) => [card, topOf(card)]));
  const anchor = [...tops.keys()].find((card) => card.getBoundingClientRect().bottom > 0);
  document.title = fresh.title;
  updateCards(fresh);
  for (const part of all("[data-live]")) updatePart(part, fresh.getElementById(part.id));
  showTimes();
  if (anchor && scrollY) scrollBy(0, topOf(anchor) - tops.get(anchor));
  for (const card of all(".ask:not(.settled)")) if (tops.get(card) !== topOf(card)) hold(card, SETTLING);
}

async function follow(address) {
  const trouble = document.getElementById("trouble");
  if (document.hidden) {
    for (const card of all(".settled:not(.touched)")) card.remove();
  } else if (!isLeaving) {
    try {
      const shown = all(".ask:not(.settled)").map((card) => card.id);
      const reply = await fetch(address, { headers: { "Freeze-Cards": shown.join(" ") }, signal: AbortSignal.timeout(30_000) });
      const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
      if (reply.ok && !isLeaving) update(fresh);
      const said = reply.status === 401 ? "You are signed out. Reload the page to sign in." : "This page is not up to date.";
      trouble.textContent = reply.ok ? "" : said;
    } catch {
      trouble.textContent = "The server does not answer, so this page is not up to date.";
    }
  }
  setTimeout(follow, POLL, address);
}

signInFromLink();
addEventListener("hashchange", signInFromLink);
showTimes();
for (const card of all(".ask")) hold(card, SETTLING);
(document.querySelector(".ask [aria-invalid]") ?? document.querySelector(".refusal"))?.focus();
for (const { dataset } of all("[data-follow]")) setTimeout(follow, POLL, dataset.follow);
