// The settings that every panel's query takes.

import { chooser, element, labelled, namesAsOptions } from "./dom.js";
import { amendLocation, readLocation } from "./location.js";
import { Panel } from "./panel.js";

const PROTOCOLS = ["coco", "voc07", "voc12", "yolo", "yolo-legacy"];

/** Numbers stay as typed: the server reads them, and says what is wrong with a bad one. */
export function currentQuery() {
  const { protocol, score, tag, value, last } = readLocation();
  return {
    protocol,
    score_threshold: score,
    last,
    where: tag && value ? { [tag]: value } : undefined,
  };
}

export function controls(view) {
  const change = (changes) => {
    amendLocation(changes);
    view.requery();
  };
  const place = readLocation();
  const number = (name, properties) => {
    const onchange = ({ target }) => change({ [name]: target.value });
    return element("input", { type: "number", value: place[name] ?? "", onchange, ...properties });
  };

  const protocol = chooser(namesAsOptions(PROTOCOLS), (protocol) => change({ protocol }));
  protocol.value = place.protocol ?? view.session.settings.protocol;

  let tags = {};
  const value = chooser([], (value) => change({ value }));
  const tag = chooser([], (tag) => {
    change({ tag, value: "" });
    offerTags();
  });
  function offerTags() {
    const { tag: name = "", value: chosen = "" } = readLocation();
    // What the URL names is on offer even if no image has it, so that the filter is never unseen.
    const including = (names, extra) =>
      namesAsOptions([...new Set([...names, extra])].filter(Boolean));
    tag.offer([["", "none"], ...including(Object.keys(tags), name)], name);
    value.offer([["", "any"], ...including(tags[name]?.common_values ?? [], chosen)], chosen);
    value.disabled = !name;
  }
  offerTags();

  const form = element(
    "div.controls",
    view.hasBoxes && labelled("Protocol", protocol),
    labelled("Score threshold", number("score", { step: "any", placeholder: "any" })),
    labelled("Tag", tag),
    labelled("Value", value),
    labelled("Last images", number("last", { min: 1, placeholder: "all" })),
  );
  const panel = new Panel(view, {
    name: "controls",
    content: [],
    load: (ask) => ask("GetTags", { query: {} }),
    draw(answer) {
      tags = answer.tags;
      offerTags();
    },
  });
  // The form stands in for the card: it must stay usable whatever becomes of the call.
  panel.node = form;
  return panel;
}
