// The form that sets the query.

import { score, share } from "../format.js";
import { Chooser, NumberField, namesAsOptions } from "../parts/fields.js";
import { firstPages, go, usePlace } from "../place.js";
import { html } from "../ui.js";
import { useAnswer } from "./answer.js";
import { useSession } from "./context.js";

// What a session can be scored by, besides its own shapes.
const ALSO_COMPARES = { mask: ["boundary", "box"], keypoints: ["box"], oriented: ["box"] };

const requery = (changes) => go({ ...firstPages(), ...changes });

/** 0.42 for the float32 nearest to it, but never a number that keeps other detections. */
function asTyped(value) {
  return Math.fround(score(value)) === value ? score(value) : String(value);
}

/** Empty, it shows what applies `otherwise`: by default, the session's own threshold. */
export function ThresholdField({ otherwise }) {
  const { session } = useSession();
  const { score_threshold: overall, class_thresholds: byClass } = otherwise ?? session.settings;
  const applied = overall == null ? "any" : score(overall);
  return html`
    <${NumberField} label="Score threshold" step="0.01"
      placeholder=${Object.keys(byClass).length ? "by class" : applied}
      value=${usePlace().score} onChange=${(typed) => requery({ score: typed })} />`;
}

function BestThreshold() {
  const { ref, answer, isOutdated } = useAnswer("best", (ask) => ask("GetThresholds"));
  const best = answer?.best_f1;
  const about = best && `F1 is ${share(best.f1)} at a score of ${share(best.score_threshold)}`;
  const apply = () => requery({ score: asTyped(best.score_threshold) });
  return html`
    <button ref=${ref} disabled=${!best} title=${about} onClick=${() => isOutdated || apply()}>
      Best F1${best && ` at ${best.score_threshold.toPrecision(2)}`}
    </button>`;
}

function Scoring() {
  const { session, source } = useSession();
  const own = session.settings.geometry;
  const { protocol = session.settings.protocol, geometry = own } = usePlace();
  const protocols = Object.keys(source.protocols).filter(
    (name) => (source.protocols[name] ?? own) === own,
  );
  const geometries = [own, ...(ALSO_COMPARES[own] ?? [])];
  return html`
    <${Chooser} label="Protocol" options=${namesAsOptions(protocols)} value=${protocol}
      onChange=${(protocol) => requery({ protocol })} />
    ${
      (geometries.length > 1 || geometry !== own) &&
      html`<${Chooser} label="Geometry" options=${namesAsOptions(geometries)} value=${geometry}
        onChange=${(geometry) => requery({ geometry })} />`
    }`;
}

export function Controls() {
  const { hasBoxes } = useSession();
  const { tag, value, last } = usePlace();
  // Of all images: a filter must not hide the other values, nor a bad number the tags.
  const { ref, answer } = useAnswer("tags", (ask) => ask("GetTags", { query: {} }));
  const tags = answer?.tags ?? {};
  const values = [[null, "any"], ...namesAsOptions(tags[tag]?.common_values ?? [])];
  return html`
    <div class="controls" ref=${ref}>
      ${hasBoxes && html`<${Scoring} />`}
      <div class="joined"><${ThresholdField} />${hasBoxes && html`<${BestThreshold} />`}</div>
      <${Chooser} label="Tag" options=${[[null, "none"], ...namesAsOptions(Object.keys(tags))]}
        value=${tag} onChange=${(tag) => requery({ tag, value: null })} />
      <${Chooser} label="Value" options=${tag ? [...values, ["", "(no tag)"]] : values}
        value=${tag && value} disabled=${!tag} onChange=${(value) => requery({ value })} />
      <${NumberField} label="Last images" min="1" placeholder="all" value=${last}
        onChange=${(last) => requery({ last })} />
    </div>`;
}
