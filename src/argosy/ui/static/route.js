// All that decides what is shown is in the address, so any link can be shared.

function currentRoute() {
  const [, view, query] = location.hash.match(/^#\/(\w*)\??(.*)$/) ?? [];
  return {
    ...Object.fromEntries(new URLSearchParams(query)),
    view: Object.hasOwn(VIEWS, view) ? view : "overview",
  };
}

function address({ view, ...parameters }) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value)).toString();
  return `#/${view}${query && "?"}${query}`;
}
