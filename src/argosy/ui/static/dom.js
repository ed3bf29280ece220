// Everything that a cluster says becomes a text node or an attribute here, and never markup.

const SVG_TAGS = new Set(["svg", "rect", "line", "circle"]);

// Only describes an element. That is cheap, so a search can read rows that are never put on the screen.
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const given = Object.entries({ class: classes.join(" ") || null, ...attributes });
  return {
    tag: tag || "div",
    attributes: new Map(
      given.filter(([, value]) => value !== undefined && value !== null && value !== false),
    ),
    children: present(children),
  };
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

// Changes only what differs, so that focus, selection and scrolling survive an update.
function show(parent, ...children) {
  const [before, after] = [[...parent.childNodes], present(children)];
  after.forEach((wanted, index) => {
    const old = before[index];
    const node = old && old.localName === wanted.tag ? old : blank(wanted.tag);
    fill(node, wanted);
    if (node !== old) old ? old.replaceWith(node) : parent.append(node);
  });
  before.slice(after.length).forEach((node) => node.remove());
}

function blank(tag) {
  if (!tag) return new Text();
  return SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
}

function fill(node, wanted) {
  if (!wanted.tag) {
    if (node.data !== String(wanted)) node.data = wanted;
    return;
  }
  for (const name of node.getAttributeNames()) if (!wanted.attributes.has(name)) node.removeAttribute(name);
  for (const [name, value] of wanted.attributes)
    if (node.getAttribute(name) !== String(value)) node.setAttribute(name, value);
  show(node, wanted.children);
}
