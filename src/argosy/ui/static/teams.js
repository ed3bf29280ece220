// Each team's namespace, with its owner, its quota in use and its apps.

const QUOTAS = [
  ["cpu", "CPU"],
  ["memory", "Memory"],
  ["pods", "Pods"],
  ["storage", "Storage"],
];
const NEARLY_FULL = 0.9;

function teamsView(scene) {
  const terms = termsOf(scene.route);
  return perHub(scene, ["XNamespace", "XArgoApp", "ResourceQuota"], (hub) => {
    const said = (t) => [
      t.name,
      t.state,
      t.size,
      Object.values(t.owner),
      t.apps.map((app) => [app.name, app.state]),
    ];
    const found = hub.teams.filter((team) => matches(terms, said(team)));
    const [rows, more] = paged(found, scene, (team) => teamRow(team, hub));
    const headings = ["Namespace", "Owner", ...QUOTAS.map(([, title]) => title), "Apps"];
    if (!found.length)
      return nothing(scene.route, "No XNamespace yet", "`argosy init` starts a repository for teams.");
    return [
      h("h1", null, "Teams", h("span.muted", null, count(found.length, "namespace"))),
      h(".card.scroller", null, table("rows.teams", headings, rows), more),
    ];
  });
}

function teamRow(team, hub) {
  const { owner } = team;
  const quota = team.quota
    ? QUOTAS.map(([key, title]) => h("td", null, usage(team.quota[key], title)))
    : h("td.muted", { colspan: QUOTAS.length }, hidden(hub, "ResourceQuota") ?? "No quota");
  return h(
    "tr",
    null,
    h(
      "th",
      { scope: "row" },
      h("strong", null, team.name),
      h(".subject", null, badge(team.state), h("span.muted", null, team.size)),
    ),
    h(
      "td",
      null,
      h("", null, owner.team),
      h(".muted", null, [owner.systemOwner, owner.email].filter(Boolean).join(" · ")),
    ),
    quota,
    h(
      "td",
      null,
      team.apps.length ? team.apps.map(appLine) : h("span.muted", null, hidden(hub, "XArgoApp") ?? "None"),
    ),
  );
}

function hidden(hub, kind) {
  return hub.limits.some((limit) => limit.kind === kind) ? "Not readable" : null;
}

function usage(amount, title) {
  if (!amount) return h("span.muted", null, "–");
  const full = amount.share >= NEARLY_FULL;
  const text = `${amount.used ?? "?"} of ${amount.limit}`;
  return h(
    ".usage",
    { "data-look": full && "warn" },
    full ? h("span.badge.bare", { "data-look": "warn", title: "Nearly full" }, text) : h("span", null, text),
    meter(amount.share, 1, `${title} in use`),
  );
}

function appLine(app) {
  const telling = [app.health, app.sync].find((word) => !["Healthy", "Synced", "Unknown"].includes(word));
  const summary = app.state === "Ready" ? app.health : app.state !== "Paused" && telling;
  return h(".subject", null, outLink(app.link, app.name) || app.name, badge(app.state, summary || app.state));
}
