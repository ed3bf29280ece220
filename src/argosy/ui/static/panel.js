// Beside the matrix: one component across its waves, or its values on one cluster.

function fleetPanel({ route, hubs, detail }) {
  if (route.view !== "fleet" || !route.component) return null;
  const { view, context, q, hub, namespace } = route;
  const fleet = hubs
    .find((each) => each.context === hub)
    ?.fleets.find((each) => each.namespace === namespace);
  const component = fleet?.components.find((each) => each.name === route.component);
  const link = ({ name }, cluster) => address({ view, context, q, hub, namespace, component: name, cluster });
  const close = h("a.close", { href: address({ view, context, q }), "aria-label": "Close" }, "×");
  if (!component) return [close, empty(`There is no component ${route.component} here`)];
  if (!route.cluster) return [close, componentPanel(component, link)];
  const cell = cellOf(component, route.cluster);
  if (!cell) return [close, empty(`${component.name} does not select ${route.cluster}`)];
  const cluster = fleet.clusters.find((each) => each.name === route.cluster);
  return [close, cellPanel(component, cluster, cell, detail, link)];
}

function componentPanel(component, link) {
  const byWave = Map.groupBy(Object.entries(component.cells), ([, cell]) => cell.wave);
  return [
    h("h2", null, component.name),
    h(".subject", null, badge(component.state), component.phase && badge(component.phase)),
    notesOf(component.notes),
    facts([
      ["Version", component.version],
      ["Revision", component.revision],
    ]),
    component.waves.map((wave) => {
      const cells = (byWave.get(wave.name) ?? []).map(([name, cell]) =>
        cellLink(cell, component, name, link, false),
      );
      return cells.length > 0 && [h(".waves", null, waveBar(wave, component)), h(".mosaic", null, cells)];
    }),
  ];
}

function cellPanel(component, cluster, cell, detail, link) {
  return [
    h(
      "h2",
      null,
      h("a", { href: link(component) }, component.name),
      h("span.muted", null, " on "),
      cluster.name,
    ),
    h(".subject", null, badge(cell.state), outLink(detail?.link, "Open in Argo CD")),
    detail?.cause && h("p.cause", null, prose(detail.cause)),
    facts([
      ["Version", cell.version],
      ["Pinned by", detail?.pinnedBy],
      ["Hotfixes", detail?.hotfixes?.join(", ")],
      ["Held until", detail?.heldUntil],
      ["Wave", cell.wave],
      ["Application", detail?.application],
      ["Server", cluster.server],
      [
        "Labels",
        labelsOf(cluster).length > 0 && labelsOf(cluster).map((label) => h("span.chip", null, label)),
      ],
    ]),
    h("h3", null, "Values"),
    detail?.values.length
      ? table("values", ["Field and value", "Set by"], overriddenFirst(detail.values).map(valueRow))
      : h("p.muted", null, detail ? "Nothing is deployed here yet." : "Loading…"),
  ];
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
