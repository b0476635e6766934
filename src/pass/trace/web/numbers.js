// Numbers as text.

/** @import { NonFinite, Pair } from "./types.js" */

export const CHANNEL_NAMES = "rgba";

/** @type {Record<NonFinite, string>} */
export const NON_FINITE_NAMES = { nan: "NaN", infinity: "infinity" };

/** @param {number} count */
export const grouped = (count) => count.toLocaleString("en");

/** @type {(count: number, one: string, many?: string) => string} */
export const counted = (count, one, many = `${one}s`) => `${grouped(count)} ${count === 1 ? one : many}`;

/** @param {Pair} texel */
export const coordinates = ([x, y]) => `(${x}, ${y})`;

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @type {(part: (axis: number) => number) => Pair} */
export const pair = (part) => [part(0), part(1)];

/**
 * `value` to so many significant digits. Digits before the point are never rounded into zeros.
 * @param {number} value
 * @param {number} digits
 */
export function rounded(value, digits) {
  if (!Number.isFinite(value)) return String(value).replace("Infinity", "∞");
  const size = Math.abs(value);
  if (size === 0) return Object.is(value, -0) ? "-0" : "0";
  if (size < 1e-3 || size >= 1e6) return Number(value.toPrecision(digits)).toExponential().replace("+", "");
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

/**
 * The fewest digits that give back the same number.
 * @param {number} value
 * @param {boolean} isInteger
 */
export function exact(value, isInteger) {
  if (isInteger) return String(value);
  let digits = 1;
  while (digits < 9 && Math.fround(Number(value.toPrecision(digits))) !== Math.fround(value)) digits++;
  return rounded(value, digits);
}

/**
 * As many digits as fit in `letters`, or nothing if two do not.
 * @param {number} value
 * @param {boolean} isInteger
 * @param {number} letters
 */
export function fitted(value, isInteger, letters) {
  let text = exact(value, isInteger);
  for (let digits = 6; digits >= 2 && text.length > letters && !isInteger; digits--) text = rounded(value, digits);
  return text.length <= letters ? text : "";
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds >= 1) return `${rounded(seconds, 3)} s`;
  return seconds >= 1e-3 ? `${rounded(seconds * 1e3, 2)} ms` : `${rounded(seconds * 1e6, 2)} µs`;
}
