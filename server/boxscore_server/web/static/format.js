// Values as text. An undefined value is "n/a", never 0.

const orAbsent = (format) => (value) => (value == null ? "n/a" : format(value));

export const share = orAbsent((value) => value.toFixed(3));
export const count = orAbsent((value) => value.toLocaleString("en-US"));
export const milliseconds = orAbsent((value) => value.toFixed(value < 100 ? 2 : 0));
export const moment = orAbsent((seconds) => new Date(seconds * 1000).toLocaleString());
export const words = orAbsent((name) => name.replaceAll("_", " "));

export const signed = (format) => (value) => (value > 0 ? "+" : "") + format(value);

export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function range({ low, high }, format = share) {
  return low == null ? "n/a" : `${format(low)} to ${format(high)}`;
}

/** Cut in the middle, since long names often differ only at one end. */
export function shortened(text, length) {
  const characters = [...text];
  if (characters.length <= length) return text;
  const half = Math.floor((length - 1) / 2);
  return [...characters.slice(0, half), "…", ...characters.slice(-half)].join("");
}
