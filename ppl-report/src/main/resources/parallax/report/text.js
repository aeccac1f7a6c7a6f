// Formats numbers, and fits text to a width in pixels.
'use strict';

// Journals accept these fonts, and they share their metrics, so a saved figure keeps its layout on another machine.
const FONT_FAMILY = 'Helvetica, Arial, sans-serif';
const FONT_SIZE = 12;
const measuringContext = document.createElement('canvas').getContext('2d');

function formatNumber(value, digits = 4) {
  if (!Number.isFinite(value)) return '–';
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-4 || size >= 1e7)) return Number(value.toPrecision(digits)).toExponential();
  return String(size >= 10 ** digits ? Math.round(value) : Number(value.toPrecision(digits)));
}

const formatPercent = (fraction) => Number((100 * fraction).toPrecision(3)) + '%';
const formatCount = (count) => count.toLocaleString('en');
const compareText = new Intl.Collator('en', { numeric: true }).compare;

function measureText(text, fontSize = FONT_SIZE, fontWeight = 'normal') {
  measuringContext.font = `${fontWeight} ${fontSize}px ${FONT_FAMILY}`;
  return measuringContext.measureText(text).width;
}

const measureWidest = (texts, fontSize) => texts.reduce((widest, text) => Math.max(widest, measureText(text, fontSize)), 0);

// Returns one line without control characters, which XML forbids.
const toSingleLine = (text) => text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]/gu, ' ');

// Returns the largest count up to `maxCount` that satisfies the monotone predicate `fits`, or 1.
function findLargestCount(maxCount, fits) {
  let [low, high] = [1, maxCount];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    [low, high] = fits(middle) ? [middle, high] : [low, middle - 1];
  }
  return low;
}

// Omits the middle, since names often differ only at one end.
function truncateText(text, maxWidth, fontSize, fontWeight) {
  const line = toSingleLine(text);
  const fits = (candidate) => measureText(candidate, fontSize, fontWeight) <= maxWidth;
  if (fits(line)) return line;
  const characters = [...line];
  const keep = (count) => characters.slice(0, Math.ceil(0.6 * count)).join('') + '…'
    + characters.slice(characters.length - Math.floor(0.4 * count)).join('');
  return keep(findLargestCount(characters.length, (count) => fits(keep(count))));
}

// Returns at most `maxLineCount` lines, broken after a space or a separator where there is one.
function wrapText(text, maxWidth, maxLineCount, fontSize, fontWeight) {
  const characters = [...toSingleLine(text)];
  const fits = (count) => measureText(characters.slice(0, count).join(''), fontSize, fontWeight) <= maxWidth;
  if (maxLineCount === 1 || fits(characters.length)) return [truncateText(text, maxWidth, fontSize, fontWeight)];
  const maxLength = findLargestCount(characters.length, fits);
  const separatorEnd = characters.slice(0, maxLength).findLastIndex((character) => ' _/-'.includes(character)) + 1;
  const length = separatorEnd > maxLength / 2 ? separatorEnd : maxLength;
  return [characters.slice(0, length).join('').trimEnd(),
    ...wrapText(characters.slice(length).join(''), maxWidth, maxLineCount - 1, fontSize, fontWeight)];
}

// Returns an element for ECharts' `graphic`. It has no `rich` styles, so ECharts parses nothing in `text`.
function createText(text, x, y, style = {}) {
  return {
    type: 'text', x, y, z: 10, silent: true,
    style: { text, fontFamily: FONT_FAMILY, fontSize: FONT_SIZE, fill: TEXT_COLOUR, verticalAlign: 'middle', ...style },
  };
}
