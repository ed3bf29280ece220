// A search reads what is drawn, so that whatever is on the screen can be found.

function termsOf(route) {
  const words = (route.q ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  return words.map((word) => ({ word, pattern: patternOf(word) }));
}

// A label must be whole. Any other word must begin one, so that "healthy" does not find "Unhealthy".
function patternOf(word) {
  const literal = word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  if (word.includes("="))
    return new RegExp(`(?<![\\w./-])${literal}${word.endsWith("=") ? "" : "(?![\\w.-])"}`, "iu");
  return new RegExp(`${/^\p{L}/u.test(word) ? "(?<!\\p{L})" : ""}${literal}`, "iu");
}

// A capital begins a word too: "missing" finds "CRDsMissing".
function matches(terms, ...shown) {
  const text = textOf(shown);
  const apart = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return terms.every(
    ({ word, pattern }) => pattern.test(text) || (!word.includes("=") && pattern.test(apart)),
  );
}

// With the name of a state that is shown by its shape. Commands and buttons are alike everywhere, and left out.
function textOf(shown) {
  const said = ({ attributes, children }) =>
    attributes.has("data-unsearched") ? "" : textOf([attributes.get("data-state"), children]);
  return present([shown])
    .map((node) => (node.tag ? said(node) : node))
    .join(" ");
}

function found(items, route, draw) {
  const terms = termsOf(route);
  return terms.length ? items.filter((item) => matches(terms, draw(item))) : items;
}
