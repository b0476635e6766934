// Stepping through the draws of a trace.

/** @import { Cursor, Figure } from "./draw.js" */
/** @import { Binding, Step, TraceData } from "./types.js" */
import { button, fill, make, menu, obey, watchSize } from "./dom.js";
import { DrawView, explanation } from "./draw.js";
import { linkTo, listItems, troubleOf } from "./list.js";
import { NON_FINITE_NAMES, clamp, counted, duration, grouped } from "./numbers.js";
import { shaderView } from "./shader.js";
import { Viewer } from "./viewer.js";

/**
 * @typedef {object} InspectorOptions
 * @property {(draw: number) => void} [onShow]
 * @property {boolean} [links]  Let a link to a draw change the page's address to `#` and its number.
 */

/** @type {(trace: TraceData, step: Step) => string} */
function factsOf(trace, step) {
  const pass = trace.passes[step.pass ?? -1];
  const facts = [
    `Draw ${grouped(step.draw)} of ${grouped(trace.draws)}${step.seconds ? `, ${duration(step.seconds)}` : ""}.`,
  ];
  if (pass?.draws > 1) {
    const times = pass.fastest
      ? `, which took ${duration(pass.seconds)} in all and ${duration(pass.fastest)} at best`
      : "";
    facts.push(`Number ${grouped(step.repetition)} of this pass's ${grouped(pass.draws)}${times}.`);
  }
  if (step.repetition === 1 && step.seconds) facts.push("A first draw may include compiling.");
  return facts.join(" ");
}

class Inspector {
  /** @param {InspectorOptions} options */
  constructor(options) {
    this.options = options;
    /** @type {TraceData | undefined} */
    this.trace = undefined;
    /** @type {DrawView | undefined} */
    this.view = undefined;
    /** @type {?Cursor} */
    this.pinned = null;
    /** @type {Map<string, string>} The word before the number of each texture that has namesakes. */
    this.namesakes = new Map();
    this.draw = 0;
    this.showsShader = false;

    this.summary = make("div", "summary");
    this.list = make("ol", "list");
    this.heading = make("h2", "");
    this.facts = make("p", "facts");
    this.alarms = make("span", "alarms");
    this.notices = Object.assign(make("div", "notices"), { role: "status" });
    this.body = make("div", "body");
    this.chooser = menu("Draw", (draw) => this.show(Number(draw)));
    this.previous = button("←", "Previous draw (left arrow)", () => this.move(-1));
    this.next = button("→", "Next draw (right arrow)", () => this.move(1));
    this.toggle = button("Shader", "Show the shader in place of the textures (s)", () => this.toggleShader());
    const tools = make("div", "tools", this.alarms, this.toggle, this.previous, this.next);
    const header = make("header", "", make("div", "bar", this.heading, this.chooser, tools), this.facts);
    const nav = Object.assign(make("nav", "", this.summary, this.list), { ariaLabel: "Draws" });
    this.dialog = make("dialog", "");
    const inspector = make("div", "inspector", nav, make("div", "main", header, this.notices, this.body));
    this.root = Object.assign(make("div", "root", inspector, this.dialog), { tabIndex: -1 });
    this.root.onclick = (event) => this.follow(event);
    this.root.onkeydown = (event) => this.press(event);
    this.stopWatching = watchSize(this.body, () => this.view?.paint());
  }

  /** @type {(trace: TraceData, draw?: number | "last") => void} */
  update(trace, draw) {
    this.trace = trace;
    this.findNamesakes(trace);
    const watched = trace.unwatched ? ` in the ${counted(trace.draws - trace.unwatched, "draw")} watched` : "";
    fill(this.summary, [
      make("b", "", `${counted(trace.draws, "draw")} of ${counted(trace.passes.length, "pass", "passes")}`),
      !trace.firsts.length && trace.draws > 0 && make("p", "", `No NaN or infinity${watched}`),
      make("p", "faint", trace.renderer),
    ]);
    fill(this.list, listItems(trace));
    fill(
      this.chooser,
      trace.steps.map(
        (step) => new Option(`${step.draw} ${step.name} ${troubleOf(step)?.[1] ?? ""}`, String(step.draw)),
      ),
    );
    const alarms = trace.firsts.map(({ kind, draw }) => ({
      kind: String(kind),
      text: `First ${NON_FINITE_NAMES[kind]}`,
      draw,
    }));
    if (trace.firstFailure) alarms.push({ kind: "failed", text: "Failure", draw: trace.firstFailure });
    fill(
      this.alarms,
      alarms.map(({ kind, text, draw }) =>
        button(`${text}: draw ${draw}`, `${text}: go to draw ${draw}`, () => this.show(draw), kind),
      ),
    );
    const stays = this.draw <= trace.draws && this.draw;
    const opening = trace.error && !this.trouble() ? trace.draws : (this.trouble() ?? 1);
    this.show(draw === "last" ? trace.draws : (draw ?? (stays || opening)));
  }

  /** The draw that most needs looking at. */
  trouble() {
    const [first] = this.trace?.firsts ?? [];
    return first?.kind === "nan" ? first.draw : (this.trace?.firstFailure ?? first?.draw);
  }

  /** @param {Binding} binding */
  familyOf({ name, texture }) {
    return `${this.trace?.textures[texture ?? -1]?.size} ${name}`;
  }

  /**
   * Textures of one name and size are the sides of a ping-pong if a draw goes from one to another.
   * @param {TraceData} trace
   */
  findNamesakes(trace) {
    this.namesakes.clear();
    for (const { inputs, outputs } of trace.steps) {
      const read = inputs.map((input) => this.familyOf(input));
      for (const binding of [...inputs, ...outputs]) {
        const family = this.familyOf(binding);
        if (outputs.includes(binding) && read.includes(family)) this.namesakes.set(family, "side");
        else if (Number(binding.side) > 1 && !this.namesakes.has(family)) this.namesakes.set(family, "no.");
      }
    }
  }

  /**
   * What tells a texture from others of its name and size, if there are any.
   * @param {Binding} binding
   */
  tagOf(binding) {
    const word = this.namesakes.get(this.familyOf(binding));
    return word && binding.side ? `${word} ${binding.side}` : "";
  }

  /**
   * The nearest draw that was kept, before or after the current one.
   * @param {number} direction
   */
  neighbour(direction) {
    const steps = this.trace?.steps ?? [];
    return (direction > 0 ? steps.find(({ draw }) => draw > this.draw) : steps.findLast(({ draw }) => draw < this.draw))
      ?.draw;
  }

  /** @param {number} direction */
  move(direction) {
    const draw = this.neighbour(direction);
    if (draw) this.show(draw);
  }

  toggleShader() {
    this.showsShader = !this.showsShader;
    this.show(this.draw);
  }

  /** @param {number} draw */
  show(draw) {
    const { trace, root } = this;
    if (!trace) return;
    const focus = /** @type {Document | ShadowRoot} */ (root.getRootNode()).activeElement;
    const [hadFocus, wasInList] = [root.contains(focus), this.list.contains(focus)];
    this.draw = Math.min(clamp(Math.round(draw), 1, trace.draws), trace.draws);
    const step = trace.steps.find((step) => step.draw === this.draw);
    const pass = step ? this.showKept(trace, step) : this.showLost(trace);
    if (trace.error && this.draw >= (trace.steps.at(-1)?.draw ?? 0) && !step?.failure) {
      this.notices.append(
        make("p", "notice failed-edge", make("b", "", "After this, the run failed"), `: ${trace.error}`),
      );
    }
    fill(this.body, [this.showsShader ? shaderView(trace.sources[pass?.source ?? -1]) : this.view?.element]);
    this.view?.paint();

    this.toggle.ariaPressed = String(this.showsShader);
    this.previous.disabled = !this.neighbour(-1);
    this.next.disabled = !this.neighbour(1);
    this.chooser.value = String(this.draw);
    const current = this.markInList();
    if (wasInList) current?.focus();
    else if (hadFocus && (!focus?.isConnected || focus.matches(":disabled"))) this.focus();
    if (this.draw) this.options.onShow?.(this.draw);
  }

  /** @type {(trace: TraceData, step: Step) => TraceData["passes"][number] | undefined} */
  showKept(trace, step) {
    this.heading.textContent = step.name;
    this.facts.textContent = factsOf(trace, step);
    const failure =
      step.failure && make("p", "notice failed-edge", make("b", "", "This draw failed"), `: ${step.failure}`);
    fill(this.notices, [failure, ...step.findings.map((finding) => explanation(trace, step, finding))]);
    const first = trace.firsts.find(({ draw }) => draw === step.draw) ?? (this.pinned ? null : step.findings[0]);
    if (first)
      this.pinned = { size: String(trace.textures[step.outputs[first.output].texture ?? -1].size), texel: first.texel };
    this.view = new DrawView(trace, step, this);
    if (first?.output) this.view.panes[1].children[0].after(this.view.groups[1][first.output].root);
    return trace.passes[step.pass ?? -1];
  }

  /**
   * What later draws tell of one that was not kept: its pass, and what they read of its work.
   * @type {(trace: TraceData) => TraceData["passes"][number] | undefined}
   */
  showLost(trace) {
    const readings = trace.steps
      .flatMap((step) => step.inputs)
      .filter(({ origin }) => origin?.kind === "draw" && origin.draw === this.draw);
    const outputs = [
      ...new Map(readings.map((input) => [input.texture, { ...input, variable: "", origin: null }])).values(),
    ];
    const pass = trace.passes[readings[0]?.origin?.pass ?? -1];
    const nearest = [this.neighbour(-1), this.neighbour(1)].filter((draw) => draw !== undefined);
    const links = nearest.flatMap((draw, index) => [index ? " and " : " Nearest kept: ", linkTo(draw, `draw ${draw}`)]);
    this.heading.textContent = trace.draws ? (pass?.name ?? `Draw ${this.draw}`) : "Nothing was drawn";
    this.facts.textContent = trace.draws ? `Draw ${grouped(this.draw)} of ${grouped(trace.draws)}.` : "";
    const words = outputs.length ? "Only what this draw wrote was kept." : "This draw was not kept.";
    fill(this.notices, [trace.draws > 0 && make("p", "notice", words, ...links)]);
    this.view = outputs.length ? new DrawView(trace, { inputs: [], outputs }, this) : undefined;
    return pass;
  }

  markInList() {
    const links = [...this.list.querySelectorAll("a")];
    const current = links.find((link) => Number(link.dataset.draw) >= this.draw) ?? links.at(-1);
    for (const link of links) {
      link.tabIndex = link === current ? 0 : -1;
      link.ariaCurrent = Number(link.dataset.draw) === this.draw ? "step" : null;
    }
    // `scrollIntoView` would also move the page around the inspector.
    const { list } = this;
    const top = (current?.offsetTop ?? 0) - list.scrollTop;
    if (top < 0 || top > list.clientHeight - 3 * (current?.offsetHeight ?? 0))
      list.scrollTop += top - list.clientHeight / 2;
    return current;
  }

  /** @param {Figure} figure */
  enlarge(figure) {
    const figures = this.view?.figures ?? [];
    const viewer = new Viewer({});
    /** @param {Figure} chosen */
    const show = ({ texels, title }) => {
      viewer.show(texels, title);
      const texel = viewer.pinned ?? (this.pinned?.size === String(texels.data.size) && this.pinned.texel);
      if (texel) viewer.point(texel, true);
      return texel;
    };
    const chooser = menu("Texture", (index) => show(figures[Number(index)]));
    fill(
      chooser,
      figures.map((other, index) => new Option(other.title, String(index), false, other === figure)),
    );
    viewer.tools.prepend(chooser);
    viewer.tools.append(button("Close", "Close (Escape)", () => this.dialog.close()));
    fill(this.dialog, [viewer.element]).showModal();
    const texel = show(figure);
    if (texel && figure.texels.read(texel)?.some(({ value }) => !Number.isFinite(value))) viewer.closeIn(texel);
    viewer.picture?.element.focus();
    this.dialog.onclose = () => {
      viewer.stopWatching();
      if (viewer.picture && viewer.pinned) this.view?.point(viewer.picture.texels, viewer.pinned, true);
    };
  }

  /** @param {MouseEvent} event */
  follow(event) {
    const draw = /** @type {Element} */ (event.target).closest("a")?.dataset.draw;
    if (!draw || this.options.links) return;
    event.preventDefault();
    this.show(Number(draw));
  }

  /** @param {KeyboardEvent} event */
  press(event) {
    const target = /** @type {Element} */ (event.target);
    if (this.dialog.open || target.closest("select")) return;
    const isInList = this.list.contains(target);
    const [back, on] = [() => this.move(-1), () => this.move(1)];
    obey(event, {
      ArrowLeft: back,
      ArrowRight: on,
      "[": back,
      "]": on,
      n: () => this.show(this.trouble() ?? this.draw),
      s: () => this.toggleShader(),
      ...(isInList && { ArrowUp: back, ArrowDown: on, Home: () => this.show(1), End: () => this.show(Infinity) }),
    });
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }
}

/**
 * Fills `element`, which needs a height, with an inspector for the JSON of a Rust `Trace`.
 * @param {HTMLElement} element
 * @param {InspectorOptions} options
 */
export function mountInspector(element, options = {}) {
  const inspector = new Inspector(options);
  element.append(inspector.root);
  return {
    /**
     * Without `draw`, it stays where it is, and at first opens where something went wrong.
     * @type {(trace: TraceData, draw?: number | "last") => void}
     */
    update: (trace, draw) => inspector.update(trace, draw),
    /** @type {(draw: number) => void} */
    show: (draw) => void (draw !== inspector.draw && inspector.show(draw)),
    focus: () => inspector.focus(),
    destroy() {
      inspector.stopWatching();
      inspector.root.remove();
    },
  };
}
