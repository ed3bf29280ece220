// Pieces that several views use.

const PAGE_SIZE = 40;
const SPELLED = {
  AwaitingApproval: "Awaits approval",
  RollingBack: "Rolling back",
  RolledBack: "Rolled back",
};

// Each look has a shape of its own, and a state is always named in text too.
const LOOKS = {
  good: ["Ready", "Healthy", "Complete", "Synced", "Passed"],
  bad: ["Stalled", "Failed", "Halted", "Degraded", "RolledBack"],
  warn: ["Warning", "Unhealthy", "OutOfSync", "Missing"],
  busy: ["Reconciling", "Updating", "Progressing", "RollingBack", "Starting"],
  wait: ["Waiting", "Soaking", "AwaitingApproval"],
  held: ["Paused", "Held", "Deferred", "Suspended"],
  skip: ["Skipped"],
  gone: ["Deleting", "Leaving"],
};
const LOOK_OF = new Map(
  Object.entries(LOOKS).flatMap(([look, states]) => states.map((state) => [state, look])),
);

const lookOf = (state) => LOOK_OF.get(state) ?? "unknown";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const qualified = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);

function badge(state, text = SPELLED[state] ?? state) {
  return h("span.badge", { "data-look": lookOf(state) }, text);
}

// Messages put commands between backticks.
function prose(text) {
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? h("code", null, piece) : piece));
}

function outLink(url, text) {
  return url && h("a.out", { href: url, target: "_blank", rel: "noopener noreferrer" }, text);
}

function meter(value, max, label) {
  return h("progress", { value, max: max || 1, "aria-label": label });
}

function empty(title, detail) {
  return h(".empty", null, h("strong", null, title), detail && h("p", null, prose(detail)));
}

function nothing(route, title, detail) {
  return route.q ? empty("Nothing matches the search") : empty(title, detail);
}

// Long lists are drawn a page at a time, as their end scrolls into sight.
function paged(items, scene, draw) {
  const rest = items.length - scene.limit;
  const more =
    rest > 0 && h("button.more", { type: "button" }, `Show more (${rest.toLocaleString("en")} left)`);
  return [items.slice(0, scene.limit).map(draw), more];
}

function table(className, headings, rows) {
  const head = h(
    "tr",
    null,
    headings.map((heading) => h("th", { scope: "col" }, heading)),
  );
  return h(`table.${className}`, null, h("thead", null, head), h("tbody", null, rows));
}

function facts(entries) {
  return h(
    "dl.facts",
    null,
    entries.map(([name, value]) => value && [h("dt", null, name), h("dd", null, value)]),
  );
}

// Says what the user may not read, so that an empty list is never taken for an empty cluster.
function notices(hub, kinds) {
  const relevant = hub.limits.filter((limit) => !kinds || kinds.includes(limit.kind));
  const byScope = Map.groupBy(relevant, (limit) => limit.namespace);
  return [
    hub.failure &&
      h("p.notice", { "data-look": "bad" }, prose(`${hub.context} may be out of date: ${hub.failure}`)),
    [...byScope].map(([namespace, limits]) => {
      const names = limits.map((limit) => limit.kind).join(", ");
      const text = namespace ? `You may read these only in ${namespace}` : "You may not read these";
      return h("p.notice", { "data-look": "locked" }, `${text} on ${hub.context}: ${names}`);
    }),
  ];
}

function mayNotRead(hub, kind) {
  return hub.limits.some((limit) => limit.kind === kind && !limit.namespace);
}

function neverAnswered(hub) {
  return hub.failure && !Object.keys(hub.counts).length;
}

// One section for each context, headed by its name if there are several.
function perHub(scene, kinds, draw) {
  return scene.hubs.map((hub) =>
    h(
      "section",
      null,
      scene.hubs.length > 1 && h("h2.hub", null, hub.context),
      notices(hub, kinds),
      !mayNotRead(hub, kinds[0]) && !neverAnswered(hub) && draw(hub),
    ),
  );
}
