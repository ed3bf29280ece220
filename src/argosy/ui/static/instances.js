// Each Argo CD, its workloads, and where each of them points.

const WORDS = { repoServer: "repo server", applicationSet: "ApplicationSet controller" };
const TLS = { verified: "TLS", unverified: "TLS, not verified", off: "no TLS" };
const UNCHECKED = "Argosy does not contact it, and the Pods are ready whether or not it answers";

function instancesView(scene) {
  return perHub(scene, ["ArgoCDInstance"], [], (hub) => {
    const instances = found(hub.instances, scene.route, instanceCard);
    const [cards, more] = paged(instances, scene, instanceCard);
    if (!instances.length) return noneOf(hub, scene.route, "ArgoCDInstance", "ArgoCDInstance");
    return [
      h("h1", null, "Instances", h("span.muted", null, instances.length)),
      h(".instances", null, cards),
      more,
    ];
  });
}

function instanceCard(instance) {
  const scope =
    instance.namespaces?.length !== 0 &&
    `deploys to ${instance.namespaces?.join(", ") ?? "the whole cluster"}`;
  // Its status no longer follows its Pods.
  const isOld = instance.state === "Paused" || instance.reason === "NotObserved";
  return h(
    "article.card",
    staleIf(isOld),
    h(
      "header",
      null,
      h(
        ".subject",
        null,
        h("h2", null, qualified(instance)),
        badge(instance.state),
        instance.reason && instance.reason !== instance.state && h("span.muted", null, instance.reason),
        channelOf(instance),
        outLink(instance.link, "Argo CD"),
      ),
      h(
        "p.muted",
        null,
        [instance.version, scope, isOld && "Pods as last known"].filter(Boolean).join(" · "),
      ),
      adviceOf(instance),
    ),
    instance.workloads.length > 0 &&
      table("rows", ["Workload", "Pods", "Points to"], instance.workloads.map(workloadRow)),
  );
}

// Why it is held back is among its warnings.
function channelOf({ channel, channelVersion, heldBack }) {
  return [
    channel && h("span.chip", null, `channel ${channel}`),
    heldBack.length > 0 && badge("Held", `Held back from ${channelVersion}`),
  ];
}

function workloadRow({ name, image, ready, replicas, locations }) {
  return h(
    "tr",
    null,
    h("th", { scope: "row", title: image }, WORDS[name] ?? name),
    h("td", null, badge(ready >= replicas ? "Ready" : "Warning", `${ready}/${replicas} ready`)),
    h("td", null, locations.map(locationLine)),
  );
}

function locationLine({ name, address, remote, tls, database }) {
  const notes = [TLS[tls], database > 0 && `db ${database}`].filter(Boolean).join(", ");
  return h(
    ".location",
    null,
    h("span.muted", null, WORDS[name] ?? name),
    h(
      "span",
      null,
      h("code", null, address),
      remote && h("span.badge", { "data-look": "unknown", title: UNCHECKED }, "remote, not checked"),
      h("small.muted", null, notes),
    ),
  );
}
