// The map's colours: the hue says who wins, the shade how large the number is. The winners' colours are those of
// src/render/palette.cpp, and a test compares the two.
import { make } from "./dom.js";

/** @typedef {number[]} Rgb */

const hues = [
  [
    [198, 224, 244],
    [4, 48, 112],
  ],
  [
    [255, 194, 82],
    [140, 50, 0],
  ],
];

const lastShade = 63;

/** For each player, from the lightest to the darkest. */
const ramps = hues.map(([light, dark]) =>
  Array.from({ length: lastShade + 1 }, (_, shade) =>
    light.map((part, i) => part + Math.trunc(((dark[i] - part) * shade) / lastShade)),
  ),
);

/**
 * @param {number} winner 0 or 1
 * @param {number} depth from 0, the lightest, to 1
 */
export const shade = (winner, depth) => ramps[winner][Math.floor(depth * lastShade)];

/** By winner: the first player, the second, and a draw. */
export const flat = [ramps[0][44], ramps[1][2], [176, 180, 186]];
export const wrong = [226, 28, 110];
export const unlabelled = [128, 136, 148, 56];

/** @param {Rgb} colour */
export const css = ([red, green, blue, alpha = 255]) => `rgb(${red} ${green} ${blue} / ${alpha / 255})`;

/** @param {Rgb} colour */
export const isDark = ([red, green, blue]) => 3 * red + 6 * green + blue < 1350;

/** @param {...Rgb} colours one, or the two ends of a ramp */
export function swatch(...colours) {
  const element = make("span", { className: colours.length > 1 ? "swatch ramp" : "swatch" });
  element.style.background =
    colours.length > 1 ? `linear-gradient(to right, ${colours.map(css).join()})` : css(colours[0]);
  return element;
}
