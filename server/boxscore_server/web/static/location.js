// What is on show lives in the URL's fragment, so that a view can be bookmarked and shared.

export function readLocation() {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

export function linkTo(place) {
  return `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;
}

export function amendLocation(changes) {
  history.replaceState(null, "", linkTo({ ...readLocation(), ...changes }));
}
