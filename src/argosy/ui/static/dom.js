// Everything that a cluster says becomes a text node or an attribute here, and never markup.

function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value !== undefined && value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

function present(children) {
  return children.flat(Infinity).filter((child) => child || child === 0);
}

// Changes only what differs, so that focus, selection and scrolling survive an update.
function show(parent, ...children) {
  const wanted = h("", null, children);
  morphChildren(parent, wanted);
}

function morphChildren(parent, wanted) {
  const [before, after] = [[...parent.childNodes], [...wanted.childNodes]];
  after.forEach((node, index) => (before[index] ? morph(before[index], node) : parent.append(node)));
  before.slice(after.length).forEach((node) => node.remove());
}

function morph(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeName !== wanted.nodeName || node.nodeType !== Node.ELEMENT_NODE)
    return node.replaceWith(wanted);
  for (const name of node.getAttributeNames()) if (!wanted.hasAttribute(name)) node.removeAttribute(name);
  for (const { name, value } of wanted.attributes) node.setAttribute(name, value);
  morphChildren(node, wanted);
}
