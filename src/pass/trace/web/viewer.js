// One texture, as large as there is room for.

/** @import { Pair, SnapshotData } from "./types.js" */
import { button, fill, make, menu, watchSize } from "./dom.js";
import { CHANNEL_NAMES, pair } from "./numbers.js";
import { AS_COLOURS } from "./paint.js";
import { Picture } from "./picture.js";
import { needsTwoLines, newReadout, remarksOn, valuesAt } from "./readout.js";
import { Texels } from "./texels.js";

/**
 * @typedef {object} ViewerOptions
 * @property {(x: number, y: number) => ArrayLike<number> | undefined | Promise<ArrayLike<number> | undefined>} [read]
 *   The channels of a texel that the snapshot did not keep.
 * @property {boolean} [colours]  Start with r, g and b as a picture.
 * @property {(texel: Pair, event: PointerEvent) => void} [onPoint]
 */

export class Viewer {
  /** @param {ViewerOptions} options */
  constructor(options) {
    this.options = options;
    /** @type {Picture | undefined} */
    this.picture = undefined;
    /** @type {?Pair} */
    this.pinned = null;
    /** @type {?Pair} */
    this.hovered = null;
    /** Counts readings, so that a late answer of `read` is dropped. */
    this.readings = 0;
    this.name = "";
    this.mode = options.colours ? String(AS_COLOURS) : "all";
    this.modes = menu("Channels", (mode) => {
      this.mode = mode;
      this.paint();
    });
    this.fields = ["x", "y"].map((axis) =>
      Object.assign(make("input", ""), { type: "number", min: 0, placeholder: axis, ariaLabel: axis }),
    );
    for (const field of this.fields) {
      field.onchange = () => this.picture?.goTo(pair((axis) => Math.floor(this.fields[axis].valueAsNumber) || 0));
    }
    this.finder = button("", "Go to the first value that is not finite", () => this.goToNonFinite(), "badge");
    this.title = make("p", "title");
    this.stage = make("div", "room");
    this.readout = newReadout();
    this.tools = make(
      "div",
      "tools",
      this.finder,
      this.modes,
      ...this.fields,
      button("−", "Zoom out", () => this.picture?.zoomBy(0.5)),
      button("+", "Zoom in", () => this.picture?.zoomBy(2)),
      button("Fit", "Show all of it", () => this.picture?.zoomBy(0), "spare"),
      button("PNG", "Save the picture", () => this.save(), "spare"),
    );
    this.element = make("div", "viewer", make("div", "bar", this.title, this.tools), this.stage, this.readout);
    this.stopWatching = watchSize(this.stage, () => this.paint());
  }

  /**
   * Zoom and the pointed texel stay, as long as the size does.
   * @param {Texels} texels
   * @param {string} name
   */
  show(texels, name) {
    const { size, about, firsts } = texels.data;
    if (String(this.picture?.texels.data.size) !== String(size)) [this.pinned, this.hovered] = [null, null];
    this.picture ??= new Picture(texels, { onPoint: (texel, isPinned, event) => this.point(texel, isPinned, event) });
    if (String(this.picture.texels.data.size) !== String(size)) this.picture.zoom = 1;
    if (!this.stage.firstChild) this.stage.append(this.picture.element);
    [this.picture.texels, this.name] = [texels, name];
    this.picture.element.ariaLabel = `${name}. Arrow keys read its texels; plus and minus zoom.`;
    fill(this.title, [make("b", "", name), " ", make("span", "faint", remarksOn(texels), about && `. ${about}`)]);

    const single = texels.channels.length > 1 ? texels.channels : [];
    const modes = [
      ["all", single.length ? "All channels" : "Values"],
      ...single.map((c) => [String(c), `Channel ${CHANNEL_NAMES[c]}`]),
    ];
    modes.push([String(AS_COLOURS), "As colours"]);
    // An open menu would close if it were refilled.
    if (String(modes.map(([value]) => value)) !== String([...this.modes.options].map(({ value }) => value))) {
      fill(
        this.modes,
        modes.map(([value, text]) => new Option(text, value)),
      );
      if (!modes.some(([value]) => value === this.mode)) this.mode = "all";
      this.modes.value = this.mode;
    }
    this.readout.classList.toggle("fm-tall", needsTwoLines(texels));
    this.finder.hidden = !firsts.nan && !firsts.infinity;
    this.finder.textContent = firsts.nan ? "Find NaN" : "Find ∞";
    this.finder.className = firsts.nan ? "fm-nan" : "fm-infinity";
    this.paint();
  }

  paint() {
    const { picture, stage } = this;
    if (!picture || !stage.clientWidth) return;
    picture.channels = this.mode === "all" ? picture.texels.channels : [Number(this.mode)];
    picture.allowsBars = true;
    picture.room = [stage.clientWidth - 8, stage.clientHeight - 8];
    picture.paint();
    this.read();
  }

  /** @type {(texel: ?Pair, isPinned: boolean, event?: PointerEvent) => void} */
  point(texel, isPinned, event) {
    this.hovered = isPinned ? null : texel;
    if (isPinned && texel) {
      this.pinned = texel;
      this.fields.forEach((field, axis) => (field.value = String(texel[axis])));
    }
    if (texel && event) this.options.onPoint?.(texel, event);
    this.read();
  }

  async read() {
    const [picture, texel, reading] = [this.picture, this.hovered ?? this.pinned, ++this.readings];
    if (!picture) return;
    picture.mark(texel);
    if (!texel)
      return void fill(this.readout, [make("span", "hint", "Point, or use the arrow keys, for a value. y runs up.")]);
    const { read } = this.options;
    const fetched =
      read && !picture.texels.find(texel) ? await Promise.resolve(read(...texel)).catch(() => undefined) : undefined;
    if (reading === this.readings)
      fill(
        this.readout,
        valuesAt(picture.texels, texel, (near) => picture.goTo(near), fetched),
      );
  }

  /** @param {Pair} texel */
  closeIn(texel) {
    this.picture?.closeIn(texel);
    this.point(texel, true);
  }

  goToNonFinite() {
    const firsts = this.picture?.texels.data.firsts;
    const texel = firsts?.nan ?? firsts?.infinity;
    if (texel) this.closeIn(texel);
  }

  save() {
    const href = this.picture?.toCanvas(this.name).toDataURL();
    if (href) Object.assign(make("a", ""), { href, download: `${this.name}.png` }).click();
  }
}

/**
 * Fills `element`, which needs a height, with a viewer for the JSON of a Rust `Snapshot`.
 * @param {HTMLElement} element
 * @param {ViewerOptions} options
 */
export function mountTexture(element, options = {}) {
  const viewer = new Viewer(options);
  const root = make("div", "root", viewer.element);
  element.append(root);
  return {
    /** @param {SnapshotData} snapshot */
    update({ texture, palette }) {
      viewer.show(new Texels(texture, palette), texture.name);
    },
    destroy() {
      viewer.stopWatching();
      root.remove();
    },
  };
}
