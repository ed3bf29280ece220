// Keeps the page in step with the address and with the clusters.

const VIEWS = {
  overview: { title: "Overview", draw: overviewView, hint: "Search problems" },
  fleet: { title: "Fleet", draw: fleetView, hint: "Cluster, env=prod, component, state" },
  instances: { title: "Instances", draw: instancesView, hint: "Search instances" },
  teams: { title: "Teams", draw: teamsView, hint: "Team, owner or app" },
};
const POLL_MILLISECONDS = 2000;

const byId = (id) => document.getElementById(id);
const exported = JSON.parse(byId("exported").textContent);
const page = { hubs: exported?.hubs, tag: null, offline: false, limit: PAGE_SIZE, listed: "", detail: {} };
const endOfList = new IntersectionObserver(
  (entries) => entries.some((entry) => entry.isIntersecting) && showMore(),
);

function render() {
  const route = currentRoute();
  const listed = address({ view: route.view, context: route.context, q: route.q });
  if (listed !== page.listed) Object.assign(page, { listed, limit: PAGE_SIZE });
  renderBar(route);
  if (!page.hubs) return;
  const hubs = page.hubs.filter((hub) => !route.context || hub.context === route.context);
  const scene = { route, hubs, limit: page.limit, detail: detailFor(route) };
  const unknown = empty(
    `There is no context ${route.context} here`,
    "Start `argosy ui` with a `--context` for it.",
  );
  show(byId("view"), hubs.length ? VIEWS[route.view].draw(scene) : unknown);
  const panel = fleetPanel(scene);
  show(byId("panel"), panel);
  byId("panel").hidden = !panel;
  setTabStops();
  endOfList.disconnect();
  document.querySelectorAll(".more").forEach((button) => endOfList.observe(button));
}

function renderBar(route) {
  const { view, context } = route;
  const tab = ([name, { title }]) =>
    h("a", { href: address({ view: name, context }), "aria-current": name === view && "page" }, title);
  show(byId("tabs"), Object.entries(VIEWS).map(tab));
  const names = page.hubs?.map((hub) => hub.context) ?? [];
  const options = names.map((name) => h("option", { value: name }, name));
  show(byId("context"), h("option", { value: "" }, names.length === 1 ? names[0] : "All contexts"), options);
  Object.assign(byId("context"), {
    value: names.length > 1 ? (context ?? "") : "",
    disabled: names.length < 2,
  });
  byId("search").placeholder = VIEWS[view].hint;
  if (byId("search").value !== (route.q ?? "")) byId("search").value = route.q ?? "";
  show(byId("freshness"), freshness());
  document.title = `${VIEWS[view].title} · Argosy`;
}

function freshness() {
  if (exported) return badge("Paused", `As of ${new Date(exported.at).toLocaleString()}`);
  if (page.offline) return badge("Failed", "argosy ui has stopped");
  if (!page.hubs) return badge("Starting", "Loading");
  return page.hubs.some((hub) => hub.failure) ? badge("Warning", "Out of date") : badge("Ready", "Live");
}

function showMore() {
  page.limit += PAGE_SIZE;
  render();
}

const cellKey = ({ hub, namespace, component, cluster }) =>
  JSON.stringify([hub, namespace, component, cluster]);

function detailFor(route) {
  if (!exported) return page.detail.key === cellKey(route) ? page.detail.body : null;
  const detail = exported.details[cellKey(route)];
  return detail && { ...detail, values: detail.values.map((index) => exported.values[index]) };
}

async function fetchDetail() {
  const route = currentRoute();
  if (exported || !route.cluster) return;
  const { hub, namespace, component, cluster } = route;
  const response = await fetch(`api/cell?${new URLSearchParams({ hub, namespace, component, cluster })}`);
  const detail = { key: cellKey(route), body: response.ok ? await response.json() : null };
  if (detail.key === cellKey(currentRoute())) page.detail = detail;
}

async function refresh() {
  try {
    const response = await fetch("api/hubs", { headers: page.tag ? { "If-None-Match": page.tag } : {} });
    if (response.status === 304 && !page.offline) return;
    if (response.status !== 304) page.hubs = await response.json();
    Object.assign(page, { tag: response.headers.get("ETag"), offline: false });
    await fetchDetail();
  } catch {
    page.offline = true;
  }
  render();
}

async function poll() {
  if (!document.hidden || !page.hubs) await refresh();
  setTimeout(poll, POLL_MILLISECONDS);
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = preferences().theme = dark ? "light" : "dark";
}

function preferences() {
  try {
    return localStorage;
  } catch {
    return {}; // An exported page may be opened where storage is forbidden.
  }
}

function stepBack() {
  const { view, context, q, component } = currentRoute();
  if (!component) return byId("view").focus();
  document.querySelector(".matrix [aria-current]")?.focus();
  location.hash = address({ view, context, q });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return stepBack();
  if (event.target.matches("input, select")) return;
  const view = Object.keys(VIEWS)[Number(event.key) - 1];
  if (view) location.hash = address({ view, context: currentRoute().context });
  else if (event.key === "t") switchTheme();
  else if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else moveInMatrix(event);
}

addEventListener("keydown", onKey);
addEventListener("click", (event) => event.target.matches(".more") && showMore());
addEventListener("focusin", (event) => event.target.closest(".matrix") && setTabStops());
addEventListener("hashchange", () => {
  render();
  if (currentRoute().cluster) fetchDetail().then(render, refresh);
});
byId("theme").addEventListener("click", switchTheme);
byId("context").addEventListener("change", ({ target }) => {
  const { view, q } = currentRoute();
  location.hash = address({ view, context: target.value, q });
});
byId("search").addEventListener("input", ({ target }) => {
  history.replaceState(null, "", address({ ...currentRoute(), q: target.value }));
  render();
});

if (preferences().theme) document.documentElement.dataset.theme = preferences().theme;
render();
if (!exported) poll();
