// What is not ready, with its cause and what to do; then what is on its way.

const TILES = [
  ["Instances", "ArgoCDInstance", "instances"],
  ["Clusters", "TargetCluster", "fleet"],
  ["Components", "FleetComponent", "fleet"],
  ["Namespaces", "XNamespace", "teams"],
  ["Apps", "XArgoApp", "teams"],
];

function overviewView(scene) {
  const { route, hubs } = scene;
  const draw = (problem) => problemCard(problem, scene);
  const all = hubs.flatMap((hub) => hub.problems.map((problem) => ({ ...problem, hub })));
  const problems = found(all, route, draw).sort((a, b) => a.rank - b.rank);
  const [cards, more] = paged(problems, scene, draw);
  return [
    hubs.map((hub) => notices(hub)),
    h(
      ".tiles",
      null,
      TILES.map((tile) => tileOf(tile, scene)),
    ),
    h("h1", null, "Needs attention", problems.length > 0 && h("span.count", null, problems.length)),
    problems.length ? [h("ul.card.problems", null, cards), more] : noProblem(scene),
  ];
}

function noProblem({ route, hubs }) {
  if (route.q) return empty("Nothing matches the search");
  const sees = (hub) => !hub.failure && !lastKnownAt(hub) && !hub.namespace && !hub.limits.length;
  const read = hubs.flatMap((hub) => Object.values(hub.counts)).reduce((sum, [, total]) => sum + total, 0);
  if (hubs.every(sees)) return empty(read ? "Everything is ready" : "Argosy has no resources yet");
  const detail = read
    ? `The ${count(read, "resource")} that could be read had no problem.`
    : "No resource could be read.";
  return empty("It is not known whether all is well", `${detail} The notices above say what is left out.`);
}

function tileOf([title, kind, view], { hubs, route }) {
  const [ready, total] = [0, 1].map((i) => hubs.reduce((sum, hub) => sum + (hub.counts[kind]?.[i] ?? 0), 0));
  const unread = hubs.filter((hub) => mayNotRead(hub, kind) || neverAnswered(hub));
  const verdict = () => {
    if (unread.length === hubs.length)
      return badge("Unknown", unread.some(neverAnswered) ? "not known" : "not readable");
    if (ready < total) return badge("Warning", `${total - ready} not ready`);
    if (hubs.some(lastKnownAt)) return badge("Unknown", total ? "last known ready" : "last known");
    if (unread.length || hubs.some((hub) => onlyIn(hub, kind))) return badge("Unknown", "only partly read");
    return total > 0 && badge("Ready", "all ready");
  };
  return h(
    "a.card.tile",
    { href: address({ view, context: route.context }) },
    h("span.muted", null, title),
    h("strong", null, unread.length === hubs.length ? "–" : total.toLocaleString("en")),
    verdict(),
  );
}

function problemCard(problem, scene) {
  const target = placeOf(problem, scene.route);
  const owner = ownerOf(problem.owner).join(" · ");
  return h(
    "li",
    null,
    h(".state", null, badge(problem.state), h("span.muted", null, spelled(problem.reason))),
    h(
      "",
      null,
      h(
        ".subject",
        null,
        h("span.muted", null, problem.kind),
        h(target ? "a" : "strong", { href: target }, qualified(problem)),
        scene.hubs.length > 1 && h("span.chip", null, problem.hub.context),
        owner && h("span.muted.owner", null, owner),
        outLink(problem.link, "Argo CD"),
      ),
      problem.kind === "FleetComponent" && failureOf(componentIn(problem.hub, problem)),
      adviceOf(problem),
    ),
  );
}

function placeOf({ kind, namespace, name, hub }, { context }) {
  const view = kind === "Team" ? "teams" : TILES.find((tile) => tile[1] === kind)?.[2];
  const selection =
    kind === "FleetComponent" ? { hub: hub.context, namespace, component: name } : { q: name };
  return view && address({ view, context, ...selection });
}
