// A component's panel: what it waits for and what to run, then its checks, its history and its waves.

const MOSAIC_SIZE = 24;

function componentPanel(component, detail, hub, link) {
  const part = (title, content) => content?.length > 0 && h("section", null, h("h3", null, title), content);
  return [
    h("h2", null, component.name),
    h(
      ".subject",
      null,
      badge(component.state),
      component.phase !== component.state && component.phase && badge(component.phase),
    ),
    failureOf(component),
    adviceOf(component),
    facts([
      ["Version", component.version],
      ["Running", component.running !== component.version && short(component.running)],
      [hasStopped(component) ? "Withdrawn" : "Revision", component.revision],
    ]),
    part("Windows", detail?.windows.map(windowLine)),
    part("Follows", detail?.follow && followLines(detail.follow)),
    part("Approvals", detail?.approvals.map(approvalLine)),
    part("Checks", detail?.checks.map(checkPlot)),
    part("Hotfixes", detail?.hotfixes.map(hotfixLine)),
    part("Undelivered notifications", detail?.backlogs.map(backlogLine)),
    part("History", detail?.history.length ? detail.history.map(revisionLine) : [noHistory(hub, detail)]),
    part("Waves", wavesOf(component, link)),
  ];
}

const item = (heading, ...rest) => h(".item", null, h(".subject", null, heading), rest);
const remark = (text) => text && h("p.muted", null, prose(text));

function windowLine({ reason, clusters }) {
  return item([badge("Waiting"), h("strong", null, some(clusters))], remark(reason));
}

function followLines({ sources, waitsFor, problem, pathsProblem }) {
  const named = (result, tag) => h("code", { title: result }, short(result), tag && ` (${tag})`);
  const line = (source) =>
    item(
      [
        h("strong", null, source.targetRevision),
        source.resolved && ["at", named(source.resolved, source.tag)],
      ],
      h("p.muted", null, source.chart ?? source.repoURL),
      source.waiting &&
        h(
          "p",
          null,
          badge("Waiting"),
          " ",
          named(source.waiting, source.waitingTag),
          waitsFor && prose(` waits for ${waitsFor}`),
        ),
    );
  const problems = [problem, pathsProblem]
    .filter(Boolean)
    .map((text) => item(badge("Warning"), remark(text)));
  return [...sources.map(line), ...problems];
}

function approvalLine({ wave, hotfix, approved, users, lacking }) {
  const by = users.length ? `By ${users.join(", ")}.` : "By an annotation, which names no one.";
  return item(
    [
      h("strong", null, wave),
      hotfix && h("span.chip", null, `hotfix ${hotfix}`),
      badge(approved ? "Approved" : "AwaitingApproval"),
    ],
    remark(approved ? by : lacking && `It needs ${lacking}.`),
  );
}

function hotfixLine({ name, phase, wave, clusters, lacking, message }) {
  const spread = `On ${count(clusters, "cluster")}${lacking ? `, and not on ${lacking}` : ""}`;
  return item(
    [h("strong", null, name), badge(phase), wave && `at wave ${wave}`],
    remark(spread),
    remark(message),
  );
}

function backlogLine({ receiver, pending, problem }) {
  return item([h("strong", null, receiver), badge("Warning", `${pending} waiting`)], remark(problem));
}

function checkPlot(check) {
  const { name, wave, result, values, min, max } = check;
  const limit =
    check.measure === "failures"
      ? `fails at ${count(max, "failure")} in a row`
      : [min !== null && `at least ${min}`, max !== null && `at most ${max}`].filter(Boolean).join(", ");
  const total = Object.values(check.clusters).reduce((sum, number) => sum + number, 0);
  const place = scaleOf([0, min, max, ...values.map((value) => value.number)]);
  const row = (value) =>
    h(
      "li",
      { "data-look": lookOf(value.result) },
      h(
        "span.badge.bare",
        { "data-look": lookOf(value.result), title: value.result },
        value.cluster || "All",
      ),
      strip(check, value, place, `${value.result}: ${value.value}; ${limit}`),
      h("small", null, value.number ?? "–"),
      value.value !== String(value.number) && h("small.muted", null, value.value),
    );
  return item(
    [h("strong", null, name), badge(result), h("span.muted", null, `wave ${wave}`, limit && ` · ${limit}`)],
    values.length > 0 && h("ul.plot", null, values.map(row)),
    values[0]?.cluster && total > values.length && remark(`The worst ${values.length} of ${total} clusters.`),
  );
}

// From a number to its place in percent, with room on both sides.
function scaleOf(numbers) {
  const known = numbers.filter((number) => number !== null);
  const [low, high] = [Math.min(...known), Math.max(...known)];
  return (number) => 6 + (80 * (number - low)) / (high - low || 1);
}

// The value is a dot on a line, on which all that lies beyond the limits is shaded.
function strip({ min, max }, { number }, place, label) {
  const beyond = (from, to, edge) => [
    h("rect", { x: `${from}%`, width: `${to - from}%`, height: "100%" }),
    h("line.limit", { x1: `${edge}%`, x2: `${edge}%`, y2: "100%" }),
  ];
  return h(
    "svg",
    { role: "img", "aria-label": label },
    h("line", { x2: "100%", y1: "50%", y2: "50%" }),
    min !== null && beyond(0, place(min), place(min)),
    max !== null && beyond(place(max), 100, place(max)),
    number !== null && h("circle", { cx: `${place(number)}%`, cy: "50%", r: 4.5 }),
  );
}

// The cells come the most urgent first, and the matrix has them all.
function wavesOf(component, link) {
  const urgency = ([, cell]) => CELL_STATES.indexOf(standingOf(cell));
  const sorted = Object.entries(component.cells).sort((a, b) => urgency(a) - urgency(b));
  const byWave = Map.groupBy(sorted, ([, cell]) => cell.wave);
  const draw = ([name, cell]) => cellLink(cell, component, name, { href: link(component, name) }, name);
  return component.waves
    .filter((wave) => wave.clusters)
    .map((wave) => {
      const cells = byWave.get(wave.name) ?? [];
      const rest =
        cells.length > MOSAIC_SIZE && h("small.muted", null, `and ${cells.length - MOSAIC_SIZE} more`);
      return [
        h(".waves", null, waveBar(wave)),
        h(".mosaic", null, cells.slice(0, MOSAIC_SIZE).map(draw), rest),
      ];
    });
}

function noHistory(hub, detail) {
  if (!detail || hub.pending.includes("FleetRevision")) return remark("Loading…");
  const hidden = whyUnseen(hub, "FleetRevision", currentRoute().namespace);
  return remark(hidden ? "You may not read FleetRevisions." : "None is kept yet.");
}

const inWords = (event) => event.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);

function revisionLine({ revision, version, outcome, startedAt, entries, omitted }) {
  const entry = ({ time, found, event, state, text, who, reason }) =>
    h(
      "li",
      { "data-look": state ? lookOf(state) : who ? "busy" : "wait" },
      h("small.muted", null, found && "by ", moment(time), ` · ${inWords(event)}`),
      h(
        "p",
        null,
        prose(short(spelled(text))),
        who && [", by ", h("strong", null, who)],
        reason && h("q", null, reason),
      ),
    );
  return item(
    [
      h("strong", null, short(version)),
      badge(outcome),
      h("span.muted", null, revision, " · ", moment(startedAt)),
    ],
    entries.length > 0 && h("ol.timeline", null, entries.map(entry)),
    omitted > 0 && remark(`${count(omitted, "earlier step")} not shown.`),
  );
}
