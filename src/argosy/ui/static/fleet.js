// Every component on every cluster.

const CELL_STATES = [
  ...["Failed", "RolledBack", "Unhealthy", "Stalled", "Unreachable"],
  ...["Leaving", "Held", "Deferred", "Skipped", "Updating", "Waiting", "Unknown", "Loading", "Healthy"],
];
const TROUBLE = new Set(CELL_STATES.slice(0, 5));

const cellOf = (component, cluster) =>
  Object.hasOwn(component.cells, cluster) ? component.cells[cluster] : component.otherCells;
const labelsOf = (cluster) => Object.entries(cluster.labels).map(([key, value]) => `${key}=${value}`);

function standingOf(cell) {
  if (cell.lastKnown && !["Held", "Deferred", "Skipped", "Leaving"].includes(cell.state))
    return "Unreachable";
  return cell.undone ? "RolledBack" : cell.state;
}

// All that a cell stands for, in words: for its tooltip, for screen readers and for the search.
function cellWords(cell, component) {
  const state = spelled(standingOf(cell));
  const version = short(cell.version);
  if (cell.lastKnown) return `${state}, last known${version && ` at ${version}`}`;
  if (cell.undone) return `${state} from ${short(component.rolledBackFrom)}${version && ` to ${version}`}`;
  return `${state}${version && ` at ${version}`}${cell.argo ? ` (${cell.argo.join(", ")})` : ""}`;
}

// Argo CD's last comparison, unless it has tried in vain since the cluster went away.
const lastSeenAt = (cell, cluster) => [cell.lastKnown.at, cluster?.awaySince].filter(Boolean).sort()[0];

function fleetView(scene) {
  return perHub(scene, ["FleetComponent", "TargetCluster"], ["ApplicationSet", "Application"], (hub) => {
    const sections = hub.fleets.map((fleet) => fleetSection(fleet, hub, scene)).filter(Boolean);
    if (sections.length) return sections;
    const kind = mayNotRead(hub, "TargetCluster") ? "components" : "clusters";
    return noneOf(hub, scene.route, "TargetCluster", kind, "`argosy cluster join` adds a cluster.");
  });
}

// A word picks columns if it is a component's name, or if no row has it. Other words pick rows.
function searched(fleet, terms) {
  const rowsOf = (components) =>
    fleet.clusters.map((cluster) => ({ cluster, cells: components.map((c) => cellOf(c, cluster.name)) }));
  const textsOf = (rows, components) =>
    rows.map(({ cluster, cells }) => {
      const words = new Set(cells.map((cell, column) => cell && cellWords(cell, components[column])));
      return textOf([fleet.namespace, clusterHead(cluster), labelsOf(cluster), [...words]]);
    });
  const everything = terms.length ? textsOf(rowsOf(fleet.components), fleet.components) : [];
  const isName = ({ word }) => fleet.components.some(({ name }) => name === word);
  const forRows = terms.filter((term) => !isName(term) && everything.some((text) => matches([term], text)));
  const components = picked(
    fleet.components,
    terms.filter((term) => !forRows.includes(term)),
  );
  let rows = components.length || forRows.length === terms.length ? rowsOf(components) : [];
  if (forRows.length) {
    const texts = components.length === fleet.components.length ? everything : textsOf(rows, components);
    rows = rows.filter((_, index) => matches(forRows, texts[index]));
  }
  return { components, rows: inOrder(rows, components) };
}

// Each word that names components adds them. Each other word must be in a component's heading or on its card.
function picked(components, terms) {
  const names = (term, { name }) =>
    components.some((other) => other.name === term.word) ? name === term.word : matches([term], name);
  const naming = terms.filter((term) => components.some((component) => names(term, component)));
  const others = terms.filter((term) => !naming.includes(term));
  const shown = (component) => [columnHead(component), isMoving(component) && rolloutCard(component)];
  return components
    .filter((component) => !naming.length || naming.some((term) => names(term, component)))
    .filter((component) => !others.length || matches(others, shown(component)));
}

// Trouble first, and then by wave, so that a rollout runs down the page.
function inOrder(rows, components) {
  const guide = components.findIndex((component) => component.waves.length > 1);
  const waves = components[guide]?.waves.map((wave) => wave.name) ?? [];
  const rank = ({ cluster, cells }) => {
    if (cluster.state === "Stalled" || cells.some((cell) => cell && TROUBLE.has(standingOf(cell)))) return -1;
    return cells[guide]?.wave ? waves.indexOf(cells[guide].wave) : waves.length;
  };
  return rows.map((row) => ({ ...row, rank: rank(row) })).sort((a, b) => a.rank - b.rank);
}

function fleetSection(fleet, hub, scene) {
  const { components, rows } = searched(fleet, termsOf(scene.route));
  const { view, context, q } = scene.route;
  if (q && !rows.length && (fleet.clusters.length || !components.length)) return null;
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
  const columns = components.slice(0, scene.columns);
  const wider = components.length - columns.length;
  const moving = columns.filter(isMoving);
  const [body, more] = paged(rows, scene, (row) => matrixRow(row, columns, link));
  const head = h(
    "tr",
    null,
    h("th", { scope: "col" }, "Cluster"),
    columns.map((component) => columnHead(component, link(component))),
  );
  return [
    h("h1", null, fleet.namespace, h("span.muted", null, size), outLink(fleet.link, "Argo CD")),
    moving.length > 0 &&
      h(
        ".rollouts",
        null,
        moving.map((component) => rolloutCard(component, link(component))),
      ),
    legend(rows, context, lastKnownAt(hub)),
    wider > 0 && h("button.wider", { type: "button" }, `Show more components (${wider} left)`),
    scroller(
      `Clusters of ${fleet.namespace}`,
      h("table.matrix", null, h("thead", null, head), h("tbody", null, body)),
      more,
    ),
  ];
}

function legend(rows, context, stale) {
  const counts = new Map(CELL_STATES.map((state) => [state, 0]));
  for (const row of rows)
    for (const state of row.cells.filter(Boolean).map(standingOf))
      counts.set(state, (counts.get(state) ?? 0) + 1);
  const used = [...counts].filter(([, number]) => number);
  const entry = ([state, number]) => {
    const text = `${number.toLocaleString("en")} ${spelled(state)}`;
    const isOld = stale || state === "Unreachable";
    const href = address({ view: "fleet", context, q: spelled(state) });
    return h("a", { href }, badge(state, isOld ? `${text}, last known` : text));
  };
  return h(".legend", null, used.map(entry));
}

function columnHead(component, href) {
  const { name, healthy, clusters } = component;
  // It can be ready beside a cluster that it has passed over.
  const look = component.state === "Ready" && healthy < clusters ? "warn" : lookOf(component.state);
  const title = `${healthy} of ${clusters} healthy; ${component.state}`;
  return h(
    "th",
    { scope: "col" },
    h("a", { href, title: name, tabindex: -1 }, name),
    h(
      "span.badge.bare",
      { "data-look": look, "data-state": component.state, title },
      `${healthy}/${clusters}`,
    ),
    h("span.unseen", { "data-unsearched": true }, `healthy; ${component.state}`),
  );
}

function clusterHead(cluster) {
  const title = [cluster.name, cluster.server, cluster.version, ...labelsOf(cluster)]
    .filter(Boolean)
    .join("\n");
  const labels = h("span.muted", null, Object.values(cluster.labels).join(" · "));
  const trouble = cluster.state && cluster.state !== "Ready" && badge(cluster.state, cluster.reason);
  const unprobed = cluster.probed === false && badge("Unknown", "Not probed");
  return h(
    "th",
    { scope: "row", title },
    h("", null, h("strong", null, cluster.name), trouble || unprobed || labels),
    cluster.awaySince && h("small.muted", null, "Last known before ", moment(cluster.awaySince)),
  );
}

function matrixRow({ cluster, cells }, components, link) {
  const draw = (cell, component) => {
    const version = short(cell.version) || (cell.state === "Loading" ? "" : "–");
    const text = cell.undone ? [h("s", null, short(component.rolledBackFrom)), ` ${version}`] : version;
    return cellLink(
      cell,
      component,
      cluster.name,
      { href: link(component, cluster.name), tabindex: -1 },
      text,
    );
  };
  return h(
    "tr",
    null,
    clusterHead(cluster),
    components.map((component, column) => h("td", null, cells[column] && draw(cells[column], component))),
  );
}

function cellLink(cell, component, cluster, attributes, text) {
  const title = `${component.name} on ${cluster}: ${cellWords(cell, component)}`;
  const own = {
    title,
    "aria-label": title,
    "aria-current": attributes.href === location.hash && "true",
    "data-look": lookOf(standingOf(cell)),
    "data-state": standingOf(cell),
  };
  return h("a.cell", { ...attributes, ...own }, text);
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
