// What the page does not know, or knew only a while ago. Neither may look healthy.

const NAMESPACED = new Set(["ArgoCDInstance", "TargetCluster", "FleetComponent", "ResourceQuota"]);

const neverAnswered = (hub) => Boolean(hub.failure) && !hub.heardAt;
const mayNotRead = (hub, kind) => hub.limits.some((limit) => limit.kind === kind && !limit.namespace);

// The time of what is shown, if that is not now.
const lastKnownAt = (hub) => [hub.heardAt, hub.unattendedSince, hub.lostAt].filter(Boolean).sort()[0];

// Whatever lies inside an element with these attributes loses its green.
const staleIf = (stale) => ({ "data-stale": Boolean(stale) });

// The one namespace in which a kind is read, if it is not read in all.
function onlyIn(hub, kind) {
  const limit = hub.limits.find((each) => each.kind === kind);
  return limit?.namespace ?? (NAMESPACED.has(kind) ? hub.namespace : null);
}

// Why the page would not know of such an object there.
function whyUnseen(hub, kind, namespace) {
  const only = onlyIn(hub, kind);
  if (mayNotRead(hub, kind)) return "Not readable";
  if (!only || only === namespace) return null;
  return only === hub.namespace ? `Not read, because of -n ${only}` : "Not readable";
}

// Says what is left out, so that an empty list is never taken for an empty cluster.
function notices(hub, kinds) {
  const notice = (look, ...text) => h(".notice", { "data-look": look }, text);
  const relevant = hub.limits.filter((limit) => !kinds || kinds.includes(limit.kind));
  const byScope = Map.groupBy(relevant, (limit) => limit.namespace);
  const asOf = (time) => [" This is what was last known, at ", moment(time), "."];
  return [
    neverAnswered(hub) && notice("bad", prose(`Nothing is known of ${hub.context}: ${hub.failure}`)),
    hub.heardAt &&
      notice("bad", prose(`${hub.context} may be out of date: ${hub.failure}.`), asOf(hub.heardAt)),
    hub.unattendedSince &&
      notice(
        "bad",
        `No operator is at work on ${hub.context}, so no status changes and no rollout goes on.`,
        asOf(hub.unattendedSince),
        commandsOf(hub.operatorCommands),
      ),
    hub.lostAt && notice("bad", prose("`argosy ui` does not answer."), asOf(hub.lostAt)),
    hub.namespace &&
      notice(
        "locked",
        prose(`With \`-n ${hub.namespace}\`, what lies in other namespaces of ${hub.context} is not read.`),
      ),
    [...byScope].map(([namespace, limits]) => {
      const names = limits.map((limit) => limit.kind).join(", ");
      const text = namespace ? `You may read these only in ${namespace}` : "You may not read these";
      return notice("locked", `${text} on ${hub.context}: ${names}`);
    }),
  ];
}

// For a kind of which there is none to show.
function noneOf(hub, route, kind, plural, advice) {
  const only = onlyIn(hub, kind);
  if (route.q) return empty("Nothing matches the search");
  return only
    ? empty(`No ${plural} in ${only}`, "Other namespaces are not read.")
    : empty(`No ${plural} yet`, advice);
}

// One section for each context, headed by its name if there are several. `draw` needs any of `needed`.
function perHub(scene, needed, others, draw) {
  const closed = empty("You may read nothing of this view", "Ask for the right to list these kinds.");
  const content = (hub) => (needed.every((kind) => mayNotRead(hub, kind)) ? closed : draw(hub));
  return scene.hubs.map((hub) =>
    h(
      "section",
      staleIf(lastKnownAt(hub)),
      scene.hubs.length > 1 && h("h2.hub", null, hub.context),
      notices(hub, [...needed, ...others]),
      !neverAnswered(hub) && content(hub),
    ),
  );
}
