// One draw: what it read beside what it wrote, and where each of those came from.

/** @import { Child } from "./dom.js" */
/** @import { Binding, Finding, Origin, Pair, Step, TraceData } from "./types.js" */
import { button, fill, make, pane } from "./dom.js";
import { linkTo } from "./list.js";
import { CHANNEL_NAMES, NON_FINITE_NAMES, coordinates, counted } from "./numbers.js";
import { GEOMETRY_SIDE, paintGeometry } from "./paint.js";
import { Picture } from "./picture.js";
import { needsTwoLines, newReadout, remarksOn, valuesAt } from "./readout.js";
import { Texels } from "./texels.js";

/** @typedef {{size: string, texel: Pair}} Cursor  It shows in every texture of its size. */
/** @typedef {{title: string, texels: Texels, root: HTMLElement, picture: Picture, readout: HTMLElement}} Figure */

/** @type {(trace: TraceData, origin: Origin) => Child[]} */
function wordsFor(trace, { kind, draw, pass, isCopy }) {
  const words = { fill: "filled by the host", upload: "uploaded from the host", draw: "written by " }[kind];
  const start = isCopy ? `a copy of what was ${words}` : words;
  if (kind !== "draw") return [start, draw !== null && " before ", draw !== null && linkTo(draw, `draw ${draw}`)];
  if (draw === null) return [start, "a draw before this trace began"];
  return [start, linkTo(draw, `draw ${draw}`, pass !== null && `, ${trace.passes[pass].name}`)];
}

/**
 * What a draw wrote that is not finite, and whether its inputs are to blame.
 * @type {(trace: TraceData, step: Step, finding: Finding) => HTMLElement}
 */
export function explanation(trace, step, { kind, texel, texture, channel, output }) {
  const isFirst = trace.firsts.some((first) => first.draw === step.draw && first.kind === kind);
  const name = NON_FINITE_NAMES[kind];
  const target = trace.textures[step.outputs[output].texture ?? -1];
  const where = `texel ${coordinates(texel)} of “${texture}”${target.channels.length > 1 ? `, channel ${CHANNEL_NAMES[channel]}` : ""}`;
  const held = step.inputs.flatMap(({ variable, texture: key }) => {
    const data = trace.textures[key ?? -1];
    const kinds = /** @type {const} */ (["nan", "infinity"]).filter((kind) =>
      data?.channels.some((summary) => summary[kind]),
    );
    const words = kinds.map(
      (kind) => `${NON_FINITE_NAMES[kind]}${data.firsts[kind] ? ` at ${coordinates(data.firsts[kind])}` : ""}`,
    );
    if (data?.oddPadding && !words.length) words.push("NaN or infinity in its padding");
    return words.length ? [`${variable} holds ${words.join(" and ")}`] : [];
  });
  const cause = held.length ? `Its input ${held.join("; ")}.` : "The textures that it read are all finite.";
  return make(
    "p",
    `notice ${kind}-edge`,
    make("b", "", isFirst ? `The first ${name} of the run` : `It wrote ${name}`),
    `: ${where}. ${cause}`,
  );
}

export class DrawView {
  /**
   * @param {TraceData} trace
   * @param {Pick<Step, "inputs" | "outputs"> & Partial<Step>} step  Of a draw that was not kept, it
   *   has only the outputs that others read.
   * @param {{pinned: ?Cursor, tagOf: (binding: Binding) => string, enlarge: (figure: Figure) => void}} host
   */
  constructor(trace, step, host) {
    this.trace = trace;
    this.host = host;
    /** @type {?Cursor} */
    this.hovered = null;
    /** @type {Figure[][]} The inputs, and the outputs. */
    this.groups = [[], []];
    const uniforms = (step.uniforms ?? []).flatMap(([name, value]) => [make("code", "", `${name} = ${value}`), " "]);
    const inputs = step.inputs.map((binding) => this.figure(binding, false));
    const outputs = step.outputs.map((binding) => this.figure(binding, true));
    const absent = make("p", "faint", step.draw ? "No textures" : "Not kept");
    this.panes = [
      pane(
        "reads",
        "Reads",
        make("h3", "", "Reads"),
        make("p", "uniforms", ...uniforms),
        ...(inputs.length ? inputs : [absent]),
      ),
      pane(
        "writes",
        "Writes",
        make("h3", "", step.failure ? "Was to write" : "Writes"),
        ...outputs,
        this.geometry(step),
      ),
    ];
    this.element = make("div", "columns", ...this.panes);
  }

  get figures() {
    return this.groups.flat();
  }

  /** @type {(binding: Binding, isOutput: boolean) => HTMLElement} */
  figure(binding, isOutput) {
    const { trace, host } = this;
    const { variable, name, side, texture, origin } = binding;
    const tag = host.tagOf(binding);
    const heading = make("p", "title", make("b", "", name), " ");
    if (tag) heading.append(make("span", `badge side side-${Number(side) % 2}`, tag), " ");
    if (variable && variable !== name) heading.append(make("span", "faint", "as "), make("code", "", variable), " ");
    const history = origin && make("p", "origin", isOutput && "Before this draw, it was ", ...wordsFor(trace, origin));
    if (texture === null) return make("figure", "", heading, history, make("p", "faint", "It could not be read."));

    const texels = new Texels(trace.textures[texture], trace.palette);
    const enlarge = () => host.enlarge(figure);
    const picture = new Picture(texels, {
      onOpen: enlarge,
      onPoint: (texel, isPinned) => this.point(texels, texel, isPinned),
    });
    const title = `${name}${tag && `, ${tag}`} (${isOutput ? "written" : "read"})`;
    picture.element.ariaLabel = `${title}. Arrow keys read its texels; Enter enlarges it.`;
    heading.append(make("span", "faint", remarksOn(texels)));
    const readout = newReadout();
    readout.classList.toggle("fm-tall", needsTwoLines(texels));
    const caption = make("figcaption", "bar", heading, button("Enlarge", `Enlarge ${title}`, enlarge));
    const about = texels.data.about && make("p", "about", texels.data.about);
    const root = make("figure", "", caption, about, history, picture.element, readout);
    picture.element.onfocus = () =>
      picture.element.matches(":focus-visible") && root.scrollIntoView({ block: "nearest" });
    /** @type {Figure} */
    const figure = { title, texels, root, picture, readout };
    this.groups[Number(isOutput)].push(figure);
    return root;
  }

  /** @param {Partial<Step>} step */
  geometry({ regions, regionCount = 0, shape, blend }) {
    const [first] = this.groups[1];
    if (!first || !regions?.length) return null;
    const isPlain = shape !== "pair triangle" && String(regions[0].rectangle) === `0,0,${first.texels.data.size}`;
    for (const { picture } of this.groups[1]) picture.regions = isPlain ? [] : regions;
    const canvas = Object.assign(make("canvas", ""), { role: "img", ariaLabel: shape });
    paintGeometry(canvas, first.texels, regions);
    const some = regions.length < regionCount ? `, of which ${regions.length} are shown` : "";
    const words = make(
      "p",
      "faint",
      `Cut to ${counted(regionCount, "dashed scissor rectangle")}${some}.`,
      blend && ` Blended by ${blend}.`,
    );
    return make("figure", "geometry", canvas, make("figcaption", "", make("b", "", shape), words));
  }

  /** Shares each pane's height among its pictures. */
  paint() {
    const rooms = this.panes.flatMap((side, index) => {
      const figures = side.clientWidth ? this.groups[index] : [];
      let height = Math.min(side.clientHeight, this.element.clientHeight) - 40;
      height -= side.querySelector(".fm-uniforms")?.clientHeight ?? 0;
      // The shapes get their room unless the pictures are short of it.
      if (height / figures.length > 4 * GEOMETRY_SIDE) height -= side.querySelector(".fm-geometry")?.clientHeight ?? 0;
      return figures.map(({ root, picture }) => {
        const words = root.offsetHeight - picture.element.offsetHeight + 10;
        return {
          picture,
          width: side.clientWidth - 28,
          height: Math.max(height / figures.length - words, Math.min(height - words, 110)),
        };
      });
    });
    // One input and one output are easiest to compare at one size.
    const most = this.groups.every((group) => group.length === 1)
      ? Math.min(...rooms.map(({ height }) => height))
      : Infinity;
    for (const { picture, width, height } of rooms) {
      picture.room = [width, Math.min(height, most)];
      picture.paint();
    }
    this.read();
  }

  /** @type {(texels: Texels, texel: ?Pair, isPinned: boolean) => void} */
  point(texels, texel, isPinned) {
    const cursor = texel && { size: String(texels.data.size), texel };
    this.hovered = isPinned ? null : cursor;
    if (isPinned) this.host.pinned = cursor;
    this.read();
  }

  read() {
    for (const { texels, picture, readout } of this.figures) {
      const texel = [this.hovered, this.host.pinned].find((cursor) => cursor?.size === String(texels.data.size))?.texel;
      picture.mark(texel ?? null);
      const hint = make("span", "hint", "Point at a texel for its value");
      fill(readout, texel ? valuesAt(texels, texel, (near) => this.point(texels, near, true)) : [hint]);
    }
  }
}
