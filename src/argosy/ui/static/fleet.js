// Every component on every cluster.

const CELL_STATES = [
  "Failed",
  "Unhealthy",
  "Stalled",
  "Leaving",
  "Held",
  "Deferred",
  "Skipped",
  "Updating",
  "Waiting",
  "Healthy",
];
const TROUBLE = new Set(CELL_STATES.slice(0, 3));
const FLEET_KINDS = ["FleetComponent", "TargetCluster", "ApplicationSet", "Application"];

const cellOf = (component, cluster) =>
  Object.hasOwn(component.cells, cluster) ? component.cells[cluster] : null;
const labelsOf = (cluster) => Object.entries(cluster.labels).map(([key, value]) => `${key}=${value}`);

function fleetView(scene) {
  return perHub(scene, FLEET_KINDS, (hub) => {
    const sections = hub.fleets.map((fleet) => fleetSection(fleet, hub, scene)).filter(Boolean);
    return sections.length
      ? sections
      : nothing(scene.route, "No clusters yet", "`argosy cluster join` adds one.");
  });
}

// A word picks columns if it names a component, or is part of such a name and of no cluster's. Others pick rows.
function searched(fleet, terms) {
  const ofCluster = (term) =>
    fleet.clusters.some((cluster) => matches([term], cluster.name, labelsOf(cluster)));
  const names = (term, { name }) => name === term || (name.includes(term) && !ofCluster(term));
  const naming = terms.filter((term) => fleet.components.some((component) => names(term, component)));
  const components = fleet.components.filter((c) => !naming.length || naming.some((term) => names(term, c)));
  const others = terms.filter((term) => !naming.includes(term));
  const rows = fleet.clusters.map((cluster) => ({
    cluster,
    cells: components.map((c) => cellOf(c, cluster.name)),
  }));
  const said = ({ cluster, cells }) => [
    cluster.name,
    labelsOf(cluster),
    cells.map((c) => c && [c.state, c.version]),
  ];
  return {
    components,
    rows: inOrder(others.length ? rows.filter((row) => matches(others, said(row))) : rows, components),
  };
}

// Trouble first, and then by wave, so that a rollout runs down the page.
function inOrder(rows, components) {
  const guide = components.findIndex((component) => component.waves.length > 1);
  const waves = components[guide]?.waves.map((wave) => wave.name) ?? [];
  const rank = ({ cluster, cells }) => {
    if (cluster.state === "Stalled" || cells.some((cell) => TROUBLE.has(cell?.state))) return -1;
    return cells[guide] ? waves.indexOf(cells[guide].wave) : waves.length;
  };
  return rows.map((row) => ({ ...row, rank: rank(row) })).sort((a, b) => a.rank - b.rank);
}

function fleetSection(fleet, hub, scene) {
  const { components, rows } = searched(fleet, termsOf(scene.route));
  if (scene.route.q && !rows.length) return null;
  const { view, context, q } = scene.route;
  const link = (component, cluster) =>
    address({
      view,
      context,
      q,
      hub: hub.context,
      namespace: fleet.namespace,
      component: component.name,
      cluster,
    });
  const size = `${count(rows.length, "cluster")} × ${count(components.length, "component")}`;
  const moving = components.filter((component) => component.waves.length && component.phase !== "Complete");
  const [body, more] = paged(rows, scene, (row) => matrixRow(row, components, link));
  const head = h(
    "tr",
    null,
    h("th", { scope: "col" }, "Cluster"),
    components.map((c) => columnHead(c, link)),
  );
  return [
    h("h1", null, fleet.namespace, h("span.muted", null, size), outLink(fleet.link, "Argo CD")),
    moving.length > 0 &&
      h(
        ".rollouts",
        null,
        moving.map((component) => rolloutCard(component, link(component))),
      ),
    legend(rows, context),
    h(".card.scroller", null, h("table.matrix", null, h("thead", null, head), h("tbody", null, body)), more),
  ];
}

function legend(rows, context) {
  const counts = new Map(CELL_STATES.map((state) => [state, 0]));
  for (const row of rows)
    for (const cell of row.cells) if (cell) counts.set(cell.state, (counts.get(cell.state) ?? 0) + 1);
  const used = [...counts].filter(([, number]) => number);
  const entry = ([state, number]) =>
    h(
      "a",
      { href: address({ view: "fleet", context, q: state }) },
      badge(state, `${number.toLocaleString("en")} ${state}`),
    );
  return h(".legend", null, used.map(entry));
}

function columnHead(component, link) {
  const progress = `${component.healthy}/${component.clusters}`;
  return h(
    "th",
    { scope: "col" },
    h("a", { href: link(component), title: component.name, tabindex: -1 }, component.name),
    h("span.badge.bare", { "data-look": lookOf(component.state), title: component.state }, progress),
    h("span.unseen", null, `healthy; ${component.state}`),
  );
}

function matrixRow({ cluster, cells }, components, link) {
  const title = [cluster.server, cluster.version, ...labelsOf(cluster)].filter(Boolean).join("\n");
  const trouble = cluster.state && cluster.state !== "Ready" && badge(cluster.state, cluster.reason);
  const about = trouble || h("span.muted", null, Object.values(cluster.labels).join(" · "));
  return h(
    "tr",
    null,
    h("th", { scope: "row", title }, h("", null, h("strong", null, cluster.name), about)),
    cells.map((cell, column) =>
      h("td", null, cell && cellLink(cell, components[column], cluster.name, link, true)),
    ),
  );
}

function cellLink(cell, component, cluster, link, inMatrix) {
  const href = link(component, cluster);
  const title = `${component.name} on ${cluster}: ${cell.state}${cell.version && ` at ${cell.version}`}`;
  const current = href === location.hash && "true";
  const attributes = {
    href,
    title,
    "aria-label": title,
    "aria-current": current,
    "data-look": lookOf(cell.state),
  };
  return h("a.cell", { ...attributes, tabindex: inMatrix && -1 }, inMatrix ? cell.version || "–" : cluster);
}

function rolloutCard(component, href) {
  return h(
    "a.card.rollout",
    { href },
    h(
      ".subject",
      null,
      h("strong", null, component.name),
      h("span.muted", null, `to ${component.version}`),
      badge(component.phase),
    ),
    h(
      ".waves",
      null,
      component.waves.filter((wave) => wave.clusters).map((wave) => waveBar(wave, component)),
    ),
  );
}

function waveBar(wave, component) {
  const state = wave.passed ? "Passed" : wave.name === component.wave ? component.phase : "Waiting";
  return h(
    "",
    { "data-look": lookOf(state) },
    meter(wave.healthy, wave.clusters, `Wave ${wave.name}: ${state}`),
    h("span.badge.bare", { "data-look": lookOf(state) }, `${wave.name} ${wave.healthy}/${wave.clusters}`),
  );
}

function moveInMatrix(event) {
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  const from = event.target.closest(".matrix td, .matrix th");
  if (!step || !from) return;
  event.preventDefault();
  const { rows } = from.closest("table");
  let [row, column] = [from.parentElement.rowIndex, from.cellIndex];
  let next;
  do next = rows[(row += step[0])]?.cells[(column += step[1])];
  while (next && !next.querySelector("a"));
  next?.querySelector("a").focus();
}

// The matrix is one stop for the Tab key, however large it is.
function setTabStops() {
  for (const matrix of document.querySelectorAll(".matrix")) {
    const stop =
      matrix.querySelector("a:focus") ?? matrix.querySelector("[aria-current]") ?? matrix.querySelector("a");
    for (const link of matrix.querySelectorAll('a[tabindex="0"]')) link.tabIndex = -1;
    if (stop) stop.tabIndex = 0;
  }
}
