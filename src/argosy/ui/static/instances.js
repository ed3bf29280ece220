// Each Argo CD, its workloads, and where each of them points.

const WORDS = { repoServer: "repo server", applicationSet: "ApplicationSet controller" };
const TLS = { verified: "TLS", unverified: "TLS, not verified", off: "no TLS" };

function instancesView(scene) {
  const terms = termsOf(scene.route);
  return perHub(scene, ["ArgoCDInstance"], (hub) => {
    const said = (i) => [
      qualified(i),
      i.state,
      i.version,
      i.workloads.map((w) => w.locations.map((l) => l.address)),
    ];
    const found = hub.instances.filter((instance) => matches(terms, said(instance)));
    const [cards, more] = paged(found, scene, instanceCard);
    if (!found.length) return nothing(scene.route, "No ArgoCDInstance yet");
    return [
      h("h1", null, "Instances", h("span.muted", null, found.length)),
      h(".instances", null, cards),
      more,
    ];
  });
}

function instanceCard(instance) {
  const scope =
    instance.namespaces?.length !== 0 &&
    `deploys to ${instance.namespaces?.join(", ") ?? "the whole cluster"}`;
  return h(
    "article.card",
    null,
    h(
      "header",
      null,
      h(
        ".subject",
        null,
        h("h2", null, qualified(instance)),
        badge(instance.state),
        outLink(instance.link, "Argo CD"),
      ),
      h("p.muted", null, [instance.version, scope].filter(Boolean).join(" · ")),
      notesOf(instance.notes),
    ),
    instance.workloads.length > 0 &&
      table("rows", ["Workload", "Pods", "Points to"], instance.workloads.map(workloadRow)),
  );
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
      remote && h("span.chip.accent", null, "remote"),
      h("small.muted", null, notes),
    ),
  );
}
