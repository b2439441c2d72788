// Elements, and numbers for people. Users' text reaches the page only as text nodes and attributes.

const byId = (id) => document.getElementById(id);
// Where the live page joins in.
const hooks = {};
const embedded = (id) => JSON.parse(byId(id).textContent);

// Control characters are spelled out, as in `text::printable`.
const printable = (text) =>
  String(text).replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);

// Children may be nested lists, and those that are absent or false are passed over.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false && child !== "") node.append(child instanceof Node ? child : printable(child));
  }
  return node;
}

const html = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const badge = (word) => html("span", { class: `badge ${word}` }, word);
const quiet = (...children) => html("p", { class: "quiet" }, children);

// What stands between backticks is set as code.
const message = (text) => text.split(/`([^`]*)`/).map((part, at) => (at % 2 ? html("code", {}, part) : part));

// To about `digits` digits, never rounding the whole part.
function figure(number, digits = 4) {
  if (typeof number !== "number") return number ?? "";
  const whole = Number.isInteger(number) || Math.abs(number) >= 10 ** (digits - 1);
  return (number + 0).toLocaleString("en", whole ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

// The least number of three digits that is no less, for a distance that nothing passes, as in `text::rounded_up`.
function roundedUp(number) {
  if (typeof number !== "number" || Number.isInteger(number)) return number;
  const scale = 10 ** Math.max(0, 2 - Math.floor(Math.log10(number)));
  return Math.ceil(number * scale * (1 - 1e-9)) / scale;
}

// Only the whole reads as 100%, as in `text::percent`.
function percent(share) {
  if (!Number.isFinite(share)) return "";
  let digits = 3;
  while (share !== 1 && digits < 17 && Number((share * 100).toPrecision(digits)) === 100) digits++;
  return `${Number((share * 100).toPrecision(digits))}%`;
}

const duration = (seconds) => (seconds < 1 ? `${figure(seconds * 1000, 3)} ms` : `${figure(seconds, 3)} s`);
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
const largest = (numbers) => numbers.reduce((most, number) => (number > most ? number : most), 0);

// A long name loses its middle, as in `text::abridged`.
function abridged(name, most) {
  const letters = [...name];
  const head = Math.floor((most - 1) / 2);
  return letters.length <= most ? name : [...letters.slice(0, head), "…", ...letters.slice(head + 1 - most)].join("");
}

// The least of 1, 2 and 5 times a power of ten that reaches `least`.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return [1, 2, 5, 10].map((factor) => factor * power).find((step) => step >= least && step > 0) ?? 1;
}

