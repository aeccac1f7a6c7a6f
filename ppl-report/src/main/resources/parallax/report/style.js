// Colours and symbols, and their assignment to categories.
'use strict';

const TEXT_COLOUR = '#1c2430', MUTED_COLOUR = '#5b6675', GRID_COLOUR = '#e9ecf0', GREY = '#b4bcc7';

// After the fourth, the colours are those furthest from all others in CIELAB, also under deuteranopia and protanopia.
// Dark ones stand at the indices of the hollow symbols.
const PALETTE = ['#2166ac', '#e08214', '#1b9e77', '#c2416b', '#4b2d00', '#d79bf5', '#c3c378', '#5a0f5a',
  '#6987ff', '#5a6900', '#0096b4', '#002d96', '#96d24b', '#c3784b', '#003c2d', '#96c3a5'];
const SEQUENTIAL_COLOURS = ['#440154', '#31688e', '#35b779', '#e3cf1e'];

// Each symbol is a polygon about the origin, sized so that all have about the same visual weight.
const SYMBOLS = (() => {
  const createPolygon = (count, radii, degrees) => Array.from({ length: count }, (_, index) => {
    const angle = 2 * Math.PI * (index / count + degrees / 360);
    return [Math.sin(angle), -Math.cos(angle)].map((value) => value * radii[index % radii.length]);
  });
  const createTriangle = (degrees) => createPolygon(3, [0.7], degrees);
  const createCross = (degrees) => [0, 90, 180, 270].flatMap((arm) => [[-14, 0.66], [14, 0.66], [45, 0.23]]
    .map(([offset, radius]) => createPolygon(1, [radius], degrees + arm + offset)[0]));
  const makeHollow = (outline, innerScale) => {
    const closed = [...outline, outline[0]].map(([x, y]) => [1.1 * x, 1.1 * y]);
    return [...closed, ...closed.map(([x, y]) => [innerScale * x, innerScale * y]).reverse()];
  };
  const [circle, square, diamond] = [createPolygon(20, [0.5], 0), createPolygon(4, [0.62], 45), createPolygon(4, [0.65], 0)];
  return [circle, createTriangle(0), square, diamond, makeHollow(circle, 0.62), createCross(0), createTriangle(180),
    makeHollow(square, 0.6), createCross(45), makeHollow(createTriangle(0), 0.52), createPolygon(10, [0.74, 0.32], 0),
    makeHollow(diamond, 0.6), createTriangle(270), [[-0.5, -0.5], [0.5, -0.5], [-0.5, 0.5], [0.5, 0.5]],
    makeHollow(createTriangle(180), 0.52), createTriangle(90)];
})();

// For points without a category of their own, where colour shows something else.
const DASH_SYMBOL = [[-0.5, -0.14], [0.5, -0.14], [0.5, 0.14], [-0.5, 0.14]];

const getColour = (index) => PALETTE[index % PALETTE.length];

// The shift gives a repeated colour another symbol.
const getSymbol = (index) => SYMBOLS[(index + 5 * Math.floor(index / PALETTE.length)) % SYMBOLS.length];

const getMarkerSize = (pointCount) => (pointCount > 1500 ? 5 : pointCount > 300 ? 6.5 : 8);

// Returns the properties with which ECharts draws `symbol` at `size` pixels.
function toMarker(symbol, size) {
  if (symbol === SYMBOLS[0]) return { symbol: 'circle', symbolSize: size };
  const extents = [0, 1].map((axis) => findRange(symbol.map((point) => point[axis])));
  return {
    symbol: 'path://M' + symbol.map((point) => point.map((value) => value.toFixed(3)).join(' ')).join('L') + 'Z',
    symbolSize: extents.map(([min, max]) => size * (max - min)),
  };
}

function findRange(values) {
  const finite = values.filter(Number.isFinite);
  return [finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity)];
}

const compareNames = (a, b) => compareText(a.name, b.name);
const compareFirstIndices = (a, b) => a.indices[0] - b.indices[0];

// Returns a group for each of the `maxCount` commonest categories, in the order of `compareGroups`, and then for the others and the missing ones.
function groupByCategory(categories, maxCount, compareGroups = compareNames) {
  const indicesByName = new Map();
  categories.forEach((name, index) => {
    if (!indicesByName.has(name)) indicesByName.set(name, []);
    indicesByName.get(name).push(index);
  });
  const bySize = [...indicesByName].filter(([name]) => name).map(([name, indices]) => ({ name, indices }))
    .sort((a, b) => b.indices.length - a.indices.length);
  const groups = bySize.slice(0, maxCount).sort(compareGroups).map((group, index) => ({ ...group, colour: getColour(index), symbol: getSymbol(index) }));
  const others = bySize.slice(maxCount);
  return [...groups,
    { name: `(${formatCount(others.length)} more)`, indices: others.flatMap((group) => group.indices), colour: GREY, symbol: SYMBOLS[0], isRest: true },
    { name: '(unknown)', indices: indicesByName.get('') ?? [], colour: '#c9ced6', symbol: SYMBOLS[4], isRest: true },
  ].filter((group) => group.indices.length > 0);
}

// Returns the function from a value to its colour among `colours`, which span the range of `values`.
function createColourScale(values, colours = SEQUENTIAL_COLOURS) {
  const [min, max] = findRange(values);
  return (value) => (Number.isFinite(value) ? echarts.color.lerp(max > min ? (value - min) / (max - min) : 0.5, colours) : GREY);
}
