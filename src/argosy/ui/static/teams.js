// Each Team's budget, and each team's namespace with its owner, its quota in use and its apps.

const QUOTAS = [
  ["cpu", "CPU"],
  ["memory", "Memory"],
  ["pods", "Pods"],
  ["storage", "Storage"],
];
const BUDGETS = [...QUOTAS.filter(([key]) => key !== "pods"), ["namespaces", "Namespaces"]];
const NEARLY_FULL = 0.9;
const APP_CLUSTERS = 12;

function teamsView(scene) {
  const { route } = scene;
  const titles = (columns) => columns.map(([, title]) => title);
  const list = (items, draw, { title, noun, className, headings }) => {
    const shown = found(items, route, draw);
    const [rows, more] = paged(shown, scene, draw);
    const heading = h("h1", null, title, h("span.muted", null, count(shown.length, noun)));
    return shown.length > 0 && [heading, scroller(title, table(`rows.${className}`, headings, rows), more)];
  };
  return perHub(scene, ["XNamespace", "XArgoApp", "Team"], ["ResourceQuota"], (hub) => {
    const budgets = list(hub.budgets, budgetRows, {
      ...{ title: "Budgets", noun: "Team", className: "budgets" },
      headings: ["Team", "On each of", ...titles(BUDGETS)],
    });
    const namespaces = list(hub.teams, (team) => teamRows(team, hub, route), {
      ...{ title: "Namespaces", noun: "namespace", className: "teams" },
      headings: ["Namespace", "Owner", ...titles(QUOTAS), "Apps"],
    });
    const advice = "`argosy init` starts a repository for teams.";
    return budgets || namespaces
      ? [budgets, namespaces]
      : noneOf(hub, route, "XNamespace", "XNamespace", advice);
  });
}

// A row for each group of clusters on which it uses the same.
function budgetRows(team) {
  const head = h(
    "th",
    { scope: "row", rowspan: team.uses.length || 1 },
    h("strong", null, team.name),
    h(
      ".subject",
      null,
      badge(team.state),
      team.suspended && badge("Suspended"),
      h("span.muted", null, team.email),
    ),
  );
  const cells = ({ clusters, usage: amounts }) => [
    h("td", { title: clusters.join(", "), "data-state": clusters.join(" ") }, some(clusters) || "–"),
    BUDGETS.map(([key, title]) => h("td", null, usage(amounts[key], title))),
  ];
  const rows = team.uses.length
    ? team.uses.map(cells)
    : [h("td.muted", { colspan: BUDGETS.length + 1 }, "No budget")];
  return [
    rows.map((row, index) => h("tr", null, index === 0 && head, row)),
    team.notes.length > 0 && whyRow([["Team", team]], BUDGETS.length + 2),
  ];
}

// One row and, if the namespace or one of its apps has a problem, another that says why.
function teamRows(team, hub, route) {
  const [name, ...contacts] = ownerOf(team.owner);
  const isAbsent = ["Missing", "Unmanaged"].includes(team.state);
  const state = isAbsent && mayNotRead(hub, "XNamespace") ? "Unknown" : team.state;
  const noQuota = isAbsent
    ? (whyUnseen(hub, "XNamespace") ?? "No XNamespace has this name")
    : team.clusters.length
      ? ["Its quota is on these clusters, where its use is not read", onClusters(team.clusters)]
      : (whyUnseen(hub, "ResourceQuota", team.name) ?? "No quota");
  const quota = team.quota
    ? QUOTAS.map(([key, title]) => h("td", null, usage(team.quota[key], title)))
    : h("td.muted", { colspan: QUOTAS.length }, noQuota);
  const apps = team.apps.map((app) => appLine(app, hub, route));
  const troubled = [["XNamespace", team], ...team.apps.map((app) => ["XArgoApp", app])].filter(
    ([, each]) => each.notes.length,
  );
  return [
    h(
      "tr",
      null,
      h(
        "th",
        { scope: "row" },
        h("strong", null, team.name),
        h(".subject", null, badge(state), h("span.muted", null, team.size)),
      ),
      h("td", null, h("", null, name), h(".muted", null, contacts.join(" · "))),
      quota,
      h("td", null, apps.length ? apps : h("span.muted", null, whyUnseen(hub, "XArgoApp") ?? "None")),
    ),
    troubled.length > 0 && whyRow(troubled, QUOTAS.length + 3),
  ];
}

function whyRow(troubled, colspan) {
  const why = ([kind, each]) =>
    h(
      ".why",
      null,
      h("span.muted", null, [`${kind} ${each.name}`, spelled(each.reason)].filter(Boolean).join(" · ")),
      adviceOf(each),
    );
  return h("tr.causes", null, h("td", { colspan }, troubled.map(why)));
}

function usage(amount, title) {
  if (!amount) return h("span.muted", null, "–");
  const full = amount.share >= NEARLY_FULL;
  return h(
    ".usage",
    { "data-look": full && "warn" },
    full
      ? h(
          "span.badge.bare",
          { "data-look": "warn", "data-state": "Nearly full", title: "Nearly full" },
          amount.text,
        )
      : h("span", null, amount.text),
    meter(amount.share, 1, `${title} in use`),
  );
}

function appLine(app, hub, { context }) {
  const telling = [app.health, app.sync].find((word) => !["Healthy", "Synced", "Unknown"].includes(word));
  const summary = app.state === "Ready" ? app.health : app.state !== "Paused" && telling;
  const [namespace, component] = app.component ?? [];
  const link = (cluster) =>
    address({ view: "fleet", context, hub: hub.context, namespace, component, cluster });
  const name = component ? h("a", { href: link() }, app.name) : outLink(app.link, app.name) || app.name;
  const state = h("span", { "data-state": app.state }, badge(app.state, summary || app.state));
  // Its status no longer follows the clusters.
  const isOld = app.state === "Paused" || app.reason === "NotObserved";
  return h(".app", staleIf(isOld), h(".subject", null, name, state), onClusters(app.clusters, link));
}

// They come the most urgent first. Those that do not fit can still be searched for.
function onClusters(clusters, link) {
  const place = (cluster, selector, attributes, ...text) =>
    h(`${link ? "a" : "span"}${selector}`, { href: link?.(cluster), ...attributes }, text);
  const draw = ({ name, state, message }) => {
    const attributes = { title: [name, message].filter(Boolean).join(": "), "data-look": lookOf(state) };
    return place(
      name,
      ".cell",
      attributes,
      name,
      h(lookOf(state) === "good" ? "span.unseen" : "span", null, ` ${spelled(state)}`),
    );
  };
  const rest = clusters.slice(APP_CLUSTERS).map(({ name, state }) => `${name} ${spelled(state)}`);
  const more = rest.length > 0 && place("", "", { "data-state": rest.join(" ") }, `and ${rest.length} more`);
  return clusters.length > 0 && h(".places", null, clusters.slice(0, APP_CLUSTERS).map(draw), more);
}
