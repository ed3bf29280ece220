// Beside the matrix: one component, or its values on one cluster.

function fleetPanel({ route, hubs, detail }) {
  if (route.view !== "fleet" || !route.component) return null;
  const { view, context, q, namespace } = route;
  const hub = hubs.find((each) => each.context === route.hub);
  const fleet = hub?.fleets.find((each) => each.namespace === namespace);
  const component = fleet?.components.find((each) => each.name === route.component);
  const link = ({ name }, cluster) =>
    address({ view, context, q, hub: route.hub, namespace, component: name, cluster });
  const close = h("a.close", { href: address({ view, context, q }), "aria-label": "Close" }, "×");
  if (!component) return [close, empty(`No component ${route.component} can be seen here`)];
  const framed = (content) => {
    const at = lastKnownAt(hub);
    const notice = at && h("p.notice", { "data-look": "unknown" }, "Last known, at ", moment(at));
    return [close, h("", staleIf(at), notice, content)];
  };
  if (!route.cluster) return framed(componentPanel(component, detail, hub, link));
  const cell = cellOf(component, route.cluster);
  if (!cell) return framed(empty(`${component.name} does not select ${route.cluster}`));
  const cluster = fleet.clusters.find((each) => each.name === route.cluster);
  const isCluster = (each) =>
    each.kind === "TargetCluster" && each.namespace === namespace && each.name === route.cluster;
  const outage = cluster?.awaySince && hub.problems.find(isCluster);
  const shown = { name: route.cluster, labels: {}, ...cluster, outage };
  return framed(cellPanel(component, shown, cell, detail, link));
}

function cellPanel(component, cluster, cell, detail, link) {
  // Of a cluster that is away, a cell only knows that its TargetCluster says why.
  const cause = !(cluster.outage && standingOf(cell) === "Unreachable") && (cell.cause ?? detail?.cause);
  const seenAt = cell.lastKnown && lastSeenAt(cell, cluster);
  return [
    h(
      "h2",
      null,
      h("a", { href: link(component) }, component.name),
      h("span.muted", null, " on "),
      cluster.name,
    ),
    h(".subject", null, badge(standingOf(cell)), outLink(detail?.link, "Open in Argo CD")),
    cause && h("p.cause", null, prose(cause)),
    notesOf(cluster.outage?.notes ?? []),
    commandsOf([...(cluster.outage?.commands ?? []), ...(detail?.commands ?? [])]),
    facts([
      ["Failed", cell.undone && component.rolledBackFrom],
      [cell.undone ? "Running now" : "Version", cell.version],
      ["Argo CD says", cell.argo?.join(", ")],
      ["Last known", seenAt && [`${cell.lastKnown.sync} and ${cell.lastKnown.health}, at `, moment(seenAt)]],
      ["Pinned by", detail?.pinnedBy],
      ["Hotfixes", detail?.hotfixes?.join(", ")],
      ["Held until", detail?.heldUntil && moment(detail.heldUntil)],
      ["Wave", cell.wave],
      ["Application", detail?.application],
      ["Server", cluster.server],
      [
        "Labels",
        labelsOf(cluster).length > 0 && labelsOf(cluster).map((label) => h("span.chip", null, label)),
      ],
    ]),
    cell.wave && [h("h3", null, "Values"), valuesOf(detail)],
  ];
}

function valuesOf(detail) {
  return detail?.values.length
    ? table("values", ["Field and value", "Set by"], overriddenFirst(detail.values).map(valueRow))
    : h("p.muted", null, detail ? "Nothing is deployed here yet." : "Loading…");
}

const overriddenFirst = (values) => values.toSorted((a, b) => !a.override - !b.override);

function valueRow({ field, value, override, beaten }) {
  return h(
    "tr",
    { "data-overridden": Boolean(override) },
    h("th", { scope: "row" }, h("span.muted", null, field), h("code", null, value)),
    h(
      "td",
      null,
      override ? h("span.chip.accent", null, override) : h("span.muted", null, "component"),
      beaten.length > 0 && h("span.muted", null, `over ${beaten.join(", ")}`),
    ),
  );
}
