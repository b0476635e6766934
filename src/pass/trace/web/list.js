// The list of the draws that were kept.

/** @import { Child } from "./dom.js" */
/** @import { Step, TraceData } from "./types.js" */
import { make } from "./dom.js";
import { counted, duration } from "./numbers.js";

/**
 * A link to a draw.
 * @type {(draw: number, ...children: Child[]) => HTMLAnchorElement}
 */
export function linkTo(draw, ...children) {
  const link = Object.assign(make("a", "", ...children), { href: `#${draw}` });
  link.dataset.draw = String(draw);
  return link;
}

/**
 * The class and the word for what went wrong in a draw, if anything did.
 * @param {Step} step
 */
export function troubleOf({ failure, findings }) {
  if (failure) return ["failed", "failed"];
  return findings.length ? [findings[0].kind, findings[0].kind === "nan" ? "NaN" : "∞"] : null;
}

/** @param {TraceData} trace */
export function listItems({ steps, draws }) {
  /** @param {number} count */
  const gap = (count) => count > 0 && make("li", "gap", `${counted(count, "draw")} not kept`);
  const items = steps.flatMap((step, index) => {
    const trouble = troubleOf(step);
    const last = trouble
      ? make("span", `badge ${trouble[0]}`, trouble[1])
      : step.seconds > 0 && make("span", "time", duration(step.seconds));
    const link = linkTo(step.draw, make("span", "number", String(step.draw)), make("span", "name", step.name), last);
    // Tab stops only at the current draw, or it would take hundreds of presses to leave the list.
    Object.assign(link, { tabIndex: -1, title: step.name });
    return [gap(step.draw - (steps[index - 1]?.draw ?? 0) - 1), make("li", "", link)];
  });
  return [...items, gap(draws - (steps.at(-1)?.draw ?? 0))];
}
