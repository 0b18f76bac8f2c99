// The labels of one frame of positions, as the server sends them, and their colours.
import { flat, shade, swatch, unlabelled, wrong } from "./colours.js";
import { make } from "./dom.js";

const illegal = 3;
const wrongBit = 4;

export class Sheet {
  /** The last tier that is shown. */
  shown = Infinity;
  image = document.createElement("canvas");
  /** By winner, and then for illegal cells. */
  extents = [0, 1, 2, 3].map(() => ({ least: Infinity, most: -Infinity }));
  wrongCount = 0;

  /**
   * @param {import("./space.js").Frame} frame
   * @param {ArrayBuffer} bytes
   * @param {{value: string, tiers: boolean}} asked
   */
  constructor(frame, bytes, asked) {
    const size = frame.across.count * frame.up.count;
    this.frame = frame;
    this.numbers = asked.value === "outcome" ? null : new Float32Array(bytes, 0, size);
    this.tiers = asked.tiers ? new Float32Array(bytes, this.numbers?.byteLength ?? 0, size) : null;
    this.flags = new Uint8Array(bytes, bytes.byteLength - size);
    for (let i = 0; i < size; i++) {
      const extent = this.extents[this.winner(i)];
      const number = this.numbers ? this.numbers[i] : 0;
      extent.least = Math.min(extent.least, number);
      extent.most = Math.max(extent.most, number);
      if (this.isWrong(i)) this.wrongCount++;
    }
  }

  /** @param {number} i */
  winner = (i) => this.flags[i] & 3;
  /** @param {number} i */
  isWrong = (i) => (this.flags[i] & wrongBit) !== 0;
  /** @param {number} i */
  isLabelled = (i) => this.winner(i) !== illegal && this.#tier(i) <= this.shown;

  /**
   * A position that no ending decides comes after every tier.
   * @param {number} i
   */
  #tier(i) {
    return !this.tiers ? 0 : this.tiers[i] < 0 ? Infinity : this.tiers[i];
  }

  /** The tiers that have a cell here, in order, with how many. */
  tierSizes() {
    /** @type {Map<number, number>} */
    const sizes = new Map();
    this.flags.forEach((_, i) => {
      if (this.winner(i) !== illegal) sizes.set(this.#tier(i), (sizes.get(this.#tier(i)) ?? 0) + 1);
    });
    return [...sizes].sort(([a], [b]) => a - b);
  }

  /**
   * The index of a cell, or -1 outside the frame.
   * @param {import("./space.js").Cell} cell
   */
  indexOf({ x, y }) {
    const { across, up } = this.frame;
    const [column, row] = [x - across.low, y - up.low];
    return column < 0 || row < 0 || column >= across.count || row >= up.count ? -1 : row * across.count + column;
  }

  /** The frame cut after its last legal column and row. */
  legalFrame() {
    const { across, up } = this.frame;
    let [columns, rows] = [1, 1];
    this.flags.forEach((_, i) => {
      if (this.winner(i) === illegal) return;
      columns = Math.max(columns, (i % across.count) + 1);
      rows = Math.floor(i / across.count) + 1;
    });
    return { across: { ...across, count: columns }, up: { ...up, count: rows } };
  }

  /** @param {number} winner */
  #isRamp(winner) {
    return winner < 2 && this.extents[winner].least < this.extents[winner].most;
  }

  /**
   * @param {number} winner
   * @param {number} number
   */
  #shadeOf(winner, number) {
    if (!this.#isRamp(winner)) return flat[winner];
    const { least, most } = this.extents[winner];
    const share = (number - least) / (most - least);
    return shade(winner, most < 0 ? 1 - share : share);
  }

  /** @param {number} i a legal cell */
  colour(i) {
    if (!this.isLabelled(i)) return unlabelled;
    return this.isWrong(i) ? wrong : this.#shadeOf(this.winner(i), this.numbers?.[i] ?? 0);
  }

  /** Draws a pixel for each cell into `image`. */
  paint() {
    const { across, up } = this.frame;
    const picture = new ImageData(across.count, up.count);
    const pixels = picture.data;
    for (let row = 0, i = 0; row < up.count; row++) {
      for (let at = 4 * (up.count - 1 - row) * across.count, end = i + across.count; i < end; i++, at += 4) {
        if (this.winner(i) === illegal) continue;
        const colour = this.colour(i);
        for (let part = 0; part < 4; part++) pixels[at + part] = part < colour.length ? colour[part] : 255;
      }
    }
    Object.assign(this.image, { width: across.count, height: up.count });
    this.image.getContext("2d")?.putImageData(picture, 0, 0);
  }

  /**
   * What a cell holds, for the pointer. A number is exact only as far as the server's 32-bit floats are.
   * @param {number} i
   */
  numberAt(i) {
    return this.numbers && Math.abs(this.numbers[i]) < 2 ** 24 ? String(this.numbers[i]) : "";
  }

  /**
   * @param {number} winner
   * @param {string[]} players
   */
  static meaning(winner, players) {
    return winner < 2 ? `${players[winner]} wins` : winner === illegal ? "illegal" : "draw";
  }

  /** @param {string[]} players */
  legend(players) {
    const entries = this.extents.flatMap(({ least, most }, winner) => {
      if (least > most) return [];
      const text = Sheet.meaning(winner, players);
      if (winner === illegal) return [make("li", {}, swatch([0, 0, 0, 0]), text)];
      if (!this.#isRamp(winner))
        return [make("li", {}, swatch(flat[winner]), this.numbers && winner < 2 ? `${text}: ${least}` : text)];
      return [
        make(
          "li",
          {},
          swatch(this.#shadeOf(winner, least), this.#shadeOf(winner, most)),
          `${text}: ${least} to ${most}`,
        ),
      ];
    });
    if (this.wrongCount)
      entries.push(make("li", {}, swatch(wrong), `the guess is wrong: ${this.wrongCount.toLocaleString("en")}`));
    return entries;
  }
}
