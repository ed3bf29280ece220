// Pieces that several views use.

const PAGE_SIZE = 40;
const SPELLED = {
  AwaitingApproval: "Awaits approval",
  RollingBack: "Rolling back",
  RolledBack: "Rolled back",
  NotReached: "Not reached",
  NotRun: "Not run",
  LeftBehind: "Left behind",
};

// Each look has a shape of its own, and a state is always named in text too.
const LOOKS = {
  good: ["Ready", "Healthy", "Complete", "Synced", "Passed", "Pass", "Approved"],
  bad: ["Stalled", "Failed", "Halted", "Degraded", "RolledBack", "Fail", "Conflict"],
  warn: ["Warning", "Unhealthy", "OutOfSync", "Missing"],
  busy: ["Reconciling", "Updating", "Progressing", "RollingBack", "Starting", "Delivering", "Withdrawing"],
  wait: ["Waiting", "Soaking", "AwaitingApproval", "Pending", "Loading"],
  held: ["Paused", "Held", "Deferred", "Suspended"],
  skip: ["Skipped", "NotReached", "NotRun", "Superseded", "Retired", "Idle", "Unmanaged"],
  gone: ["Deleting", "Leaving", "LeftBehind"],
};
const LOOK_OF = new Map(
  Object.entries(LOOKS).flatMap(([look, states]) => states.map((state) => [state, look])),
);

const lookOf = (state) => LOOK_OF.get(state) ?? "unknown";
const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
const qualified = ({ namespace, name }) => (namespace ? `${namespace}/${name}` : name);

const spelled = (state) => SPELLED[state] ?? state;
const some = (names, most = 3) =>
  names.slice(0, most).join(", ") + (names.length > most ? ` and ${names.length - most} more` : "");
// A commit is known by its first digits.
const short = (version) => version.replace(/\b([0-9a-f]{7})[0-9a-f]{33}\b/g, "$1");

function badge(state, text = spelled(state)) {
  return h("span.badge", { "data-look": lookOf(state) }, text);
}

const CLOCK = new Intl.DateTimeFormat(undefined, {
  ...{ month: "short", day: "numeric" },
  ...{ hour: "2-digit", minute: "2-digit", hourCycle: "h23", timeZoneName: "short" },
});
// A record of history may have been edited by hand.
const clockTime = (time) => (Date.parse(time) ? CLOCK.format(new Date(time)) : time);

function moment(time) {
  return h("time", { datetime: time, title: time }, clockTime(time));
}

const RUN_BY_ARGO_CD = /^(helm template|kustomize build) /;

// Messages put commands between backticks. The long ones that Argo CD ran would bury the cause after them.
function prose(text) {
  const code = (line) =>
    RUN_BY_ARGO_CD.test(line) ? h("code.tool", { title: line }, line) : h("code", null, line);
  return text.split(/`([^`\n]+)`/).map((piece, index) => (index % 2 ? code(piece) : piece));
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

function notesOf(notes) {
  return notes.map(([cause, remedy]) => [
    h("p.cause", null, prose(cause)),
    remedy && h("p.remedy", null, prose(remedy)),
  ]);
}

function commandsOf(commands) {
  const entry = ({ purpose, line }) =>
    h(
      ".command",
      null,
      h("span.muted", null, purpose),
      h(
        "code",
        null,
        line.split(/( )/).map((word) => (word.trim() ? h("span", null, word) : word)),
      ),
      h("button.copy", { type: "button", "aria-label": `Copy: ${purpose}` }, "Copy"),
    );
  return commands.length > 0 && h(".commands", { "data-unsearched": true }, commands.map(entry));
}

// What is wrong with a resource, and what to run.
const adviceOf = ({ notes, commands }) => [notesOf(notes), commandsOf(commands)];

const ownerOf = (owner) => [owner.team, owner.systemOwner, owner.email].filter(Boolean);

// It can be scrolled with the keys, whether or not it holds a link.
function scroller(label, ...content) {
  return h(".card.scroller", { role: "group", "aria-label": label, tabindex: 0 }, content);
}
