// What is not ready, with its cause and what to do; then what is on its way.

const TILES = [
  ["Instances", "ArgoCDInstance", "instances"],
  ["Clusters", "TargetCluster", "fleet"],
  ["Components", "FleetComponent", "fleet"],
  ["Teams", "XNamespace", "teams"],
  ["Apps", "XArgoApp", "teams"],
];

function overviewView(scene) {
  const { route, hubs } = scene;
  const terms = termsOf(route);
  const found = hubs
    .flatMap((hub) => hub.problems.map((problem) => ({ ...problem, hub })))
    .filter((p) => matches(terms, p.kind, qualified(p), p.state, p.reason, p.notes, p.hub.context))
    .sort((a, b) => a.rank - b.rank);
  const [cards, more] = paged(found, scene, (problem) => problemCard(problem, scene));
  const partial = hubs.some((hub) => hub.failure || hub.limits.length);
  return [
    hubs.map((hub) => notices(hub)),
    h(
      ".tiles",
      null,
      TILES.map((tile) => tileOf(tile, scene)),
    ),
    h("h1", null, "Needs attention", found.length > 0 && h("span.count", null, found.length)),
    found.length
      ? [h("ul.card.problems", null, cards), more]
      : nothing(route, partial ? "All that can be seen from here is ready" : "Everything is ready"),
  ];
}

function tileOf([title, kind, view], { hubs, route }) {
  const [ready, total] = [0, 1].map((i) => hubs.reduce((sum, hub) => sum + (hub.counts[kind]?.[i] ?? 0), 0));
  const hidden = hubs.every((hub) => mayNotRead(hub, kind) || neverAnswered(hub));
  const verdict =
    ready === total ? badge("Ready", "all ready") : badge("Warning", `${total - ready} not ready`);
  return h(
    "a.card.tile",
    { href: address({ view, context: route.context }) },
    h("span.muted", null, title),
    h("strong", null, hidden ? "–" : total.toLocaleString("en")),
    hidden ? h("span.badge", { "data-look": "locked" }, "not readable") : total > 0 && verdict,
  );
}

function problemCard(problem, scene) {
  const target = placeOf(problem, scene.route);
  return h(
    "li",
    null,
    h(".state", null, badge(problem.state), h("span.muted", null, problem.reason)),
    h(
      "",
      null,
      h(
        ".subject",
        null,
        h("span.muted", null, problem.kind),
        h(target ? "a" : "strong", { href: target }, qualified(problem)),
        scene.hubs.length > 1 && h("span.chip", null, problem.hub.context),
        outLink(problem.link, "Argo CD"),
      ),
      notesOf(problem.notes),
    ),
  );
}

function notesOf(notes) {
  return notes.map(([cause, remedy]) => [
    h("p.cause", null, prose(cause)),
    remedy && h("p.remedy", null, prose(remedy)),
  ]);
}

function placeOf({ kind, namespace, name, hub }, { context }) {
  const view = TILES.find((tile) => tile[1] === kind)?.[2];
  const selection =
    kind === "FleetComponent" ? { hub: hub.context, namespace, component: name } : { q: name };
  return view && address({ view, context, ...selection });
}
