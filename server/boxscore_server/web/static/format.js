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

export function shortened(text, length) {
  const characters = [...text];
  return characters.length > length ? `${characters.slice(0, length - 1).join("")}…` : text;
}
