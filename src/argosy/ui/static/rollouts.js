// A component's rollout in brief: what it does or what failed, and how far each wave is.

const hasStopped = (component) => ["RollingBack", "RolledBack"].includes(component.phase);
const isMoving = (component) => component.waves.length > 0 && !["Complete", "Idle"].includes(component.phase);

function rolloutCard(component, href) {
  return h(
    "a.card.rollout",
    { href },
    h(".subject", null, h("strong", null, component.name), component.phase && badge(component.phase)),
    h("p.course", null, courseOf(component)),
    h(".waves", null, component.waves.filter((wave) => wave.clusters).map(waveBar)),
  );
}

function componentIn(hub, { namespace, name }) {
  const fleet = hub.fleets.find((each) => each.namespace === namespace);
  return fleet?.components.find((each) => each.name === name);
}

// A headline, if the rollout has stopped.
function failureOf(component) {
  const hasFailed = component && (hasStopped(component) || component.failedOn.length > 0);
  return hasFailed && h("p.cause", null, h("strong", null, courseOf(component)));
}

// What failed, where, and what runs now.
function courseOf(component) {
  const { failedOn, nextOpening } = component;
  const tried = hasStopped(component) ? component.rolledBackFrom : component.version;
  const subject = short(tried) || `Revision ${component.revision}`;
  const running = component.running && h("span.muted", null, ` Running now: ${short(component.running)}`);
  if (failedOn.length) return [`${subject} failed on ${some(failedOn)}.`, running];
  if (hasStopped(component)) return [`${subject} was withdrawn.`, running];
  const opening = nextOpening && [" · a window opens at ", moment(nextOpening)];
  return [`To ${short(component.version) || component.revision}`, opening && h("span.muted", null, opening)];
}

function waveBar({ name, state, healthy, clusters }) {
  // It has passed, but its clusters have not all stayed healthy.
  const look = state === "Passed" && healthy < clusters ? "warn" : lookOf(state);
  // After a rollback no cluster has the revision, and a count would say nothing.
  const progress = healthy > 0 || !["Failed", "RolledBack", "NotReached"].includes(state);
  return h(
    "",
    { "data-look": look },
    meter(healthy, clusters, `Wave ${name}`),
    h("span.badge.bare", { "data-look": look }, progress ? `${name} ${healthy}/${clusters}` : name),
    h("small.muted", null, spelled(state)),
  );
}
