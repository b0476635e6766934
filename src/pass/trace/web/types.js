// The data that Rust's `Trace::to_json` and `Snapshot::to_json` give. Bytes come as base64, and
// 32-bit words are little-endian. y runs upward.

/** @typedef {[number, number]} Pair  x and y, or a width and a height. */
/** @typedef {[number, number, number][]} Palette  The colour of each shade. */
/** @typedef {"nan" | "infinity"} NonFinite */

/**
 * One texel from each block of a rectangle.
 * @typedef {object} PatchData
 * @property {Pair} origin
 * @property {Pair} block
 * @property {Pair} samples  How many blocks there are, across and up.
 * @property {string} chosen  x and y of each texel that stands for its block in place of the first.
 * @property {{values: string, shades: string, elements: ?string}[]} channels  A word and a byte for
 *   each sample, or one for all, and for each the indices of its element.
 */

/**
 * @typedef {object} ChannelData
 * @property {?Pair} range  Of the finite values of all texels in use.
 * @property {?Pair} rangeShades
 * @property {number} nan  How many there are.
 * @property {number} infinity
 */

/**
 * @typedef {object} TextureData
 * @property {string} name
 * @property {Pair} size
 * @property {string} storage
 * @property {string} about
 * @property {?Pair} tile
 * @property {?[string, number]} array  The name of the array that it holds, and its number of axes.
 * @property {Pair} used  Beyond this there is only padding.
 * @property {Record<NonFinite, ?Pair>} firsts
 * @property {number} oddPadding  The NaNs and infinities in the padding.
 * @property {ChannelData[]} channels
 * @property {PatchData[]} patches  The whole texture, and then close-ups.
 */

/** @typedef {{palette: Palette, texture: TextureData}} SnapshotData */

/**
 * @typedef {object} Origin
 * @property {"fill" | "upload" | "draw"} kind
 * @property {?number} draw  The draw that wrote it, or else the first that read it.
 * @property {?number} pass
 * @property {boolean} isCopy
 */

/**
 * A texture, and the sampler or output that a draw gave it to.
 * @typedef {object} Binding
 * @property {string} variable
 * @property {string} name
 * @property {?number} side  Which of the textures of this name and size it is.
 * @property {?number} texture  Its key in `textures`.
 * @property {?Origin} origin  Of an input, or of the texels that a draw may have left in a target.
 */

/**
 * @typedef {object} Finding
 * @property {number} draw
 * @property {NonFinite} kind
 * @property {number} output
 * @property {string} texture
 * @property {Pair} texel
 * @property {number} channel
 */

/** @typedef {[number, number, number, number]} Rectangle  x, y, width and height. */
/** @typedef {{rectangle: Rectangle, corners: Pair[]}} Covered */

/**
 * @typedef {object} Step
 * @property {number} draw
 * @property {string} name
 * @property {?number} pass
 * @property {number} repetition
 * @property {number} seconds  0 where draws cannot be timed.
 * @property {Binding[]} inputs
 * @property {Binding[]} outputs
 * @property {Finding[]} findings
 * @property {?string} failure
 * @property {[string, string][]} uniforms
 * @property {string} shape
 * @property {?string} blend
 * @property {Covered[]} regions  The first few.
 * @property {number} regionCount
 */

/** @typedef {{pieces: (string | [string, number])[], leftOut: number}} Code  A pair is a text and its mark. */
/** @typedef {{file: ?string, template: ?Code, text: Code}} SourceData */
/** @typedef {{name: string, source: ?number, draws: number, seconds: number, fastest: ?number}} PassData */

/**
 * @typedef {object} TraceData
 * @property {string} renderer
 * @property {number} draws
 * @property {number} unwatched  The draws that were only counted.
 * @property {Finding[]} firsts
 * @property {?number} firstFailure
 * @property {?string} error
 * @property {Palette} palette
 * @property {PassData[]} passes
 * @property {SourceData[]} sources
 * @property {Step[]} steps  The draws that were kept, in order.
 * @property {Record<number, TextureData>} textures
 */

export {};
