// Elements are built here and nowhere from markup, so users' text is always text.

/** `element("p.muted", {title: "…"}, "text", child)`. The properties are optional. */
export function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  if (classes.length) node.className = classes.join(" ");
  if (children[0]?.constructor === Object) Object.assign(node, children.shift());
  node.append(...children.filter((child) => child != null && child !== false));
  return node;
}

export function button(text, onclick) {
  return element("button", { type: "button", onclick }, text);
}

export function labelled(text, control) {
  control.ariaLabel = text;
  return element("label", element("span", text), control);
}

/** A <select> whose options, as [value, text] pairs, can change while it is in use. */
export function chooser(options, onchange) {
  const select = element("select", { onchange: () => onchange(select.value) });
  let shown;
  select.offer = (pairs, chosen = select.value) => {
    const key = JSON.stringify(pairs);
    if (key === shown) return; // rebuilding would close an open menu
    shown = key;
    select.replaceChildren(...pairs.map(([value, text]) => new Option(text, value)));
    if (pairs.some(([value]) => value === chosen)) select.value = chosen;
  };
  select.offer(options);
  return select;
}

export function namesAsOptions(names) {
  return names.map((name) => [name, name]);
}

/** A row of large numbers, from [label, text] pairs. */
export function figures(pairs) {
  const items = pairs.map(([label, text]) =>
    element("div", element("dt", label), element("dd", text)),
  );
  return element("dl.figures", ...items);
}
