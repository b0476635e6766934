// Painting a channel of a texture, and the shapes that a draw covered.

/** @import { Covered, Pair, Rectangle } from "./types.js" */
/** @import { Patch, Reading, Texels } from "./texels.js" */
import { clamp, fitted } from "./numbers.js";
import { PADDING } from "./texels.js";

/**
 * The part of a texture that a canvas shows.
 * @typedef {object} Frame
 * @property {Pair} pixels  The size of the canvas.
 * @property {Pair} cell  The size of a texel there.
 * @property {Pair} corner  The point of the texture at its bottom left.
 */

/** @typedef {CanvasRenderingContext2D} Pen */

/** In place of a channel: r, g and b as they would look on a screen. */
export const AS_COLOURS = -1;

export const GEOMETRY_SIDE = 110;

const INK = "#1d2430";
const SHAPE_COLOUR = "#00897b";
const CELL_FONT = '13px ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace';
const LETTER_WIDTH = 7.9;
/** From this size on, a texel can be seen and pointed at without help. */
export const PLAIN_CELL = 8;

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Pair} pixels
 */
export function penOf(canvas, [width, height]) {
  const sharpness = Math.max(devicePixelRatio, 1);
  Object.assign(canvas, { width: Math.round(width * sharpness), height: Math.round(height * sharpness) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = /** @type {Pen} */ (canvas.getContext("2d"));
  pen.scale(sharpness, sharpness);
  pen.imageSmoothingEnabled = false;
  return pen;
}

/** @type {(frame: Frame, point: Pair) => Pair} */
export const pixelOf = ({ pixels, cell, corner }, [x, y]) => [
  (x - corner[0]) * cell[0],
  pixels[1] - (y - corner[1]) * cell[1],
];

/** @type {(frame: Frame, rectangle: Rectangle) => Rectangle} */
const boxOf = (frame, [x, y, width, height]) => [
  ...pixelOf(frame, [x, y + height]),
  width * frame.cell[0],
  height * frame.cell[1],
];

/**
 * The colour of a sample, or nothing for padding.
 * @type {(texels: Texels, patch: Patch, channel: number, index: number) => number[] | null}
 */
function colourOf({ palette }, patch, channel, index) {
  let shade = patch.shade(Math.max(channel, 0), index);
  if (shade === PADDING) return null;
  if (channel !== AS_COLOURS) return palette[shade];
  const colour = [0, 0, 0];
  for (let part = 0; part < 3; part++) {
    const from = patch.channels.length === 1 ? 0 : part;
    if (from >= patch.channels.length) break;
    shade = Math.max(shade, patch.shade(from, index));
    colour[part] = 255 * clamp(patch.value(from, index), 0, 1);
  }
  return shade > PADDING ? palette[shade] : colour;
}

/**
 * A pixel for each sample.
 * @type {(texels: Texels, patch: Patch, channel: number) => HTMLCanvasElement}
 */
function imageOf(texels, patch, channel) {
  const known = patch.images.get(channel);
  if (known) return known;
  const [width, height] = patch.samples;
  const pixels = new ImageData(width, height);
  for (let index = 0; index < width * height; index++) {
    const colour = colourOf(texels, patch, channel, index);
    if (!colour) continue;
    const first = 4 * ((height - 1 - Math.floor(index / width)) * width + (index % width));
    for (let part = 0; part < 4; part++) pixels.data[first + part] = colour[part] ?? 255;
  }
  const image = Object.assign(document.createElement("canvas"), { width, height });
  image.getContext("2d")?.putImageData(pixels, 0, 0);
  patch.images.set(channel, image);
  return image;
}

/** @type {(pen: Pen, size: Pair) => void} */
function hatch(pen, [width, height]) {
  Object.assign(pen, { fillStyle: "#c9ced6", strokeStyle: "#8c929c", lineWidth: 1 }).fillRect(0, 0, width, height);
  pen.beginPath();
  for (let x = -height; x < width; x += 7) {
    pen.moveTo(x, height);
    pen.lineTo(x + height, 0);
  }
  pen.stroke();
}

/**
 * Once texels are large, each that was kept shows its number, and the others are veiled.
 * @type {(pen: Pen, frame: Frame, texels: Texels, channel: number) => void}
 */
function paintCells(pen, frame, texels, channel) {
  const { cell, corner, pixels } = frame;
  const letters = channel === AS_COLOURS || cell[1] < 15 ? 0 : Math.floor((cell[0] - 3) / LETTER_WIDTH);
  if (Math.min(...cell) < PLAIN_CELL || (texels.isWhole && letters < 1)) return;
  Object.assign(pen, {
    font: CELL_FONT,
    textAlign: "center",
    textBaseline: "middle",
    strokeStyle: "#0002",
    lineWidth: 1,
  });
  const labels = [];
  for (let y = Math.floor(corner[1]); y < corner[1] + pixels[1] / cell[1]; y++) {
    for (let x = Math.floor(corner[0]); x < corner[0] + pixels[0] / cell[0]; x++) {
      const box = boxOf(frame, [x, y, 1, 1]);
      const found = texels.find([x, y]);
      if (!found) Object.assign(pen, { fillStyle: "#e4e7ecd0" }).fillRect(...box);
      const colour = found && colourOf(texels, found.patch, channel, found.index);
      if (!colour || letters < 1) continue;
      pen.strokeRect(...box);
      // A number that the edge cut off would read as another.
      if ([0, 1].some((axis) => box[axis] < -2 || box[axis] + cell[axis] > pixels[axis] + 2)) continue;
      const { value, element } = /** @type {Reading[]} */ (texels.read([x, y]))[channel];
      const name = element.replaceAll(" ", "");
      labels.push({
        box,
        colour,
        number: fitted(value, texels.isInteger, letters),
        name: cell[1] >= 36 && name.length <= letters ? name : "",
      });
    }
  }
  // Numbers in only the few cells where they happen to fit would look like a pattern in the data.
  if (labels.filter(({ number }) => !number).length > labels.length / 4) return;
  for (const { box, colour, number, name } of labels) {
    const [across, down] = [box[0] + cell[0] / 2, box[1] + cell[1] / 2];
    pen.fillStyle = 0.3 * colour[0] + 0.6 * colour[1] + 0.1 * colour[2] < 135 ? "white" : INK;
    pen.fillText(name, across, down - 8);
    pen.fillText(number || "…", across, down + (name ? 9 : 1));
  }
}

/** @type {(pen: Pen, frame: Frame, texels: Texels) => void} */
function paintTiles(pen, frame, { data: { tile, size } }) {
  if (!tile || tile.some((side, axis) => side < size[axis] && side * frame.cell[axis] < 12)) return;
  Object.assign(pen, { strokeStyle: "#1d2430b0", lineWidth: 1 });
  for (let x = tile[0]; x < size[0]; x += tile[0]) pen.strokeRect(...boxOf(frame, [x, 0, 0, size[1]]));
  for (let y = tile[1]; y < size[1]; y += tile[1]) pen.strokeRect(...boxOf(frame, [0, y, size[0], 0]));
}

/**
 * A NaN or an infinity that is too small to see gets a dot, and a ring too if there are few.
 * @type {(pen: Pen, frame: Frame, texels: Texels, channel: number) => void}
 */
function paintNonFinite(pen, frame, texels, channel) {
  if (Math.min(...frame.cell) >= PLAIN_CELL) return;
  for (const texel of texels.odd) {
    const shades = (texels.read(texel) ?? []).map(({ shade }) => shade);
    const shade = channel === AS_COLOURS ? Math.max(...shades) : shades[channel];
    if (!(shade > PADDING)) continue;
    const [x, y] = pixelOf(frame, [texel[0] + 0.5, texel[1] + 0.5]);
    pen.fillStyle = pen.strokeStyle = `rgb(${texels.palette[shade]})`;
    pen.fillRect(x - 1.5, y - 1.5, 3, 3);
    if (texels.odd.length > 20) continue;
    Object.assign(pen, { lineWidth: 2.5 }).beginPath();
    pen.arc(x, y, 11, 0, 2 * Math.PI);
    pen.stroke();
  }
}

/**
 * A texture of one row as a bar for each texel.
 * @type {(pen: Pen, frame: Frame, texels: Texels, channel: number) => void}
 */
export function paintBars(pen, { pixels, cell, corner }, texels, channel) {
  const { overview, isInteger } = texels;
  const letters = pixels[1] < 50 ? 0 : Math.floor((cell[0] - 3) / LETTER_WIDTH);
  const hasNumbers = texels.isWhole && letters >= 2;
  const [top, bottom] = [hasNumbers ? 20 : 2, pixels[1] - 2];
  const range = texels.data.channels[channel].range ?? [0, 0];
  const [low, high] = [Math.min(range[0], 0), Math.max(range[1], 0)];
  /** @param {number} value */
  const level = (value) => clamp(bottom - ((value - low) / (high - low || 1)) * (bottom - top), top, bottom);
  const width = cell[0] * overview.block[0];
  hatch(pen, pixels);
  Object.assign(pen, { font: CELL_FONT, textAlign: "center", strokeStyle: "#1d243070", lineWidth: 1 });
  const last = overview.indexOf([Math.min(corner[0] + pixels[0] / cell[0], texels.data.size[0] - 1), 0]);
  const shown = [];
  for (let index = overview.indexOf([corner[0], 0]); index <= last; index++) {
    const colour = colourOf(texels, overview, channel, index);
    if (colour)
      shown.push({ colour, left: index * width - corner[0] * cell[0], value: overview.value(channel, index) });
  }
  for (const { left } of shown) Object.assign(pen, { fillStyle: "white" }).fillRect(left, 0, width + 1, pixels[1]);
  for (const { colour, left, value } of shown) {
    const [from, to] = Number.isFinite(value) ? [level(0), level(value)] : [bottom, top];
    /** @type {Rectangle} */
    const bar = width >= 6 ? [left + 1, from, width - 2, to - from] : [left, from, Math.max(width, 1), to - from];
    Object.assign(pen, { fillStyle: `rgb(${colour})` }).fillRect(...bar);
    if (width >= 6) pen.strokeRect(...bar);
    if (hasNumbers)
      Object.assign(pen, { fillStyle: INK }).fillText(fitted(value, isInteger, letters), left + width / 2, 14);
  }
  pen.strokeRect(0, level(0), pixels[0], 0);
}

/** @type {(pen: Pen, frame: Frame, texels: Texels, channel: number) => void} */
export function paintChannel(pen, frame, texels, channel) {
  hatch(pen, frame.pixels);
  for (const patch of texels.patches) {
    const [width, height] = patch.samples.map((count, axis) => count * patch.block[axis]);
    pen.drawImage(imageOf(texels, patch, channel), ...boxOf(frame, [...patch.origin, width, height]));
  }
  paintCells(pen, frame, texels, channel);
  paintTiles(pen, frame, texels);
  paintNonFinite(pen, frame, texels, channel);
}

/**
 * Each triangle, and the scissor rectangle that it is cut to.
 * @type {(pen: Pen, frame: Frame, regions: Covered[], isWhole: boolean) => void}
 */
export function paintShapes(pen, frame, regions, isWhole) {
  for (const { rectangle, corners } of regions) {
    pen.save();
    Object.assign(pen, { strokeStyle: SHAPE_COLOUR, fillStyle: `${SHAPE_COLOUR}30`, lineWidth: 2, lineJoin: "round" });
    // Over a target, the parts that the scissor cuts off would only be in the way.
    const scissor = new Path2D();
    scissor.rect(...boxOf(frame, rectangle));
    if (!isWhole) pen.clip(scissor);
    for (let first = 0; first + 3 <= corners.length; first++) {
      pen.beginPath();
      for (const corner of corners.slice(first, first + 3)) pen.lineTo(...pixelOf(frame, corner));
      pen.closePath();
      if (isWhole) pen.fill();
      pen.stroke();
    }
    pen.setLineDash([5, 3]);
    Object.assign(pen, { strokeStyle: INK }).stroke(scissor);
    pen.restore();
  }
}

/**
 * The whole of each triangle, which may reach far beyond the target.
 * @type {(canvas: HTMLCanvasElement, texels: Texels, regions: Covered[]) => void}
 */
export function paintGeometry(canvas, texels, regions) {
  const [SIDE, MARGIN] = [GEOMETRY_SIDE, 3];
  const { size } = texels.data;
  const corners = regions.flatMap((region) => region.corners);
  const [width, height] = size.map((side, axis) => Math.max(side, ...corners.map((corner) => corner[axis])));
  const [across, up] = [width, height].map((side) => Math.max((SIDE * side) / Math.max(width, height), SIDE / 3));
  /** @type {Frame} */
  const frame = {
    pixels: [across + 2 * MARGIN, up + 2 * MARGIN],
    cell: [across / width, up / height],
    corner: [(-MARGIN * width) / across, (-MARGIN * height) / up],
  };
  const pen = penOf(canvas, frame.pixels);
  Object.assign(pen, { fillStyle: "white" }).fillRect(0, 0, ...frame.pixels);
  pen.drawImage(imageOf(texels, texels.overview, texels.channels[0]), ...boxOf(frame, [0, 0, ...size]));
  paintShapes(pen, frame, regions, true);
}
