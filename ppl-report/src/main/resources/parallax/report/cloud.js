// Shows a PointCloud: scatter plots whose axes, colours, shapes, labels and ellipses the reader chooses.
'use strict';

const LABEL_CHOICES = [{ name: 'none', count: 0 }, { name: '20 outer points', count: 20 }, { name: 'all that fit', count: Infinity }];
const MIN_RADIUS_CHOICES = [0, 0.3, 0.5, 0.7].map((radius) => ({ name: String(radius), radius }));
// In pixels.
const DENSITY_BANDWIDTH = 40;
const NO_CHOICE = { name: '(nothing)' };
const SAME_AS_COLOUR = { name: '(same as colour)' };

// Returns the groups of points that share a colour, and each point's symbol, and adds their legends.
function stylePoints(spec, { colouring, shaping }, legends) {
  const hasOwnShapes = shaping !== SAME_AS_COLOUR && shaping !== colouring;
  const groups = (colouring.categories
    ? groupByCategory(colouring.categories, (hasOwnShapes ? 1 : 2) * PALETTE.length, spec.circle ? compareFirstIndices : compareNames)
    : [{ indices: spec.points.map((_, index) => index), colour: getColour(0), symbol: SYMBOLS[0] }]
  ).map((group, index) => ({ ...group, key: String(index), symbol: hasOwnShapes ? SYMBOLS[0] : group.symbol }));
  if (colouring.categories) legends.addEntries(colouring.name, groups);
  if (colouring.values) legends.addNumericScale(colouring.name, colouring.values);
  const shapes = hasOwnShapes && shaping.categories ? groupByCategory(shaping.categories, SYMBOLS.length)
    .map((group) => ({ ...group, colour: MUTED_COLOUR, symbol: group.isRest ? DASH_SYMBOL : group.symbol })) : [];
  if (shapes.length > 0) legends.addEntries(shaping.name, shapes);
  const symbols = [];
  [...groups, ...shapes].forEach((group) => group.indices.forEach((index) => { symbols[index] = group.symbol; }));
  return { groups, symbols };
}

// It runs past the unit circle, to leave room for labels.
function createCircleAxis(name) {
  const axis = createValueAxis(name, (value) => (value % 0.5 === 0 ? String(value) : ''));
  return { ...axis, min: -1.25, max: 1.25, interval: 0.25, splitLine: { show: false } };
}

const createCircleSeries = () => [createOutlineSeries('circle', traceCircle(1), MUTED_COLOUR),
  ...[traceCircle(0.5), [[-1, 0], [1, 0]], [[0, -1], [0, 1]]].map((line) => createOutlineSeries('circle', line, GREY, 'dashed'))];

// Returns the plot's axes and margins, and the function from a point to its pixel.
function layOutPlane(spec, choices, points, width, top) {
  const [xAxis, yAxis] = [choices.x, choices.y].map(({ name }) => truncateText(name, Math.min(320, width - 80)))
    .map((name, axis) => (spec.circle ? createCircleAxis(name) : createFixedAxis(name, points.map((point) => point[axis]))));
  const tickWidth = measureWidest([0, 1, 2, 3].map((step) => yAxis.min + step * yAxis.interval).concat(yAxis.max).map(yAxis.axisLabel.formatter), TICK_FONT_SIZE);
  yAxis.nameGap = tickWidth + 18;
  const grid = { left: tickWidth + 38, top, width: width - tickWidth - 56, height: 340 };
  if (spec.circle) grid.height = grid.width;
  const toPixel = ([x, y]) => [grid.left + grid.width * (x - xAxis.min) / (xAxis.max - xAxis.min),
    top + grid.height * (yAxis.max - y) / (yAxis.max - yAxis.min)];
  return { xAxis, yAxis, grid, toPixel };
}

// In a correlation circle the points furthest from the origin come first, and otherwise those with the fewest near neighbours.
function labelOuterPoints(spec, points, count, { grid, toPixel }) {
  const pixels = count > 0 ? points.map(toPixel) : [];
  const estimateDensity = ([x, y]) => pixels.reduce((sum, [u, v]) => sum + Math.exp(-((x - u) ** 2 + (y - v) ** 2) / DENSITY_BANDWIDTH ** 2), 0);
  const labels = pixels.map((pixel, i) => {
    const [x, y, index] = points[i];
    return { text: spec.points[index], pixel, sortKey: spec.circle ? -Math.hypot(x, y) : estimateDensity(pixel) };
  }).sort((a, b) => a.sortKey - b.sortKey);
  return placeLabels(labels, count, pixels, { left: grid.left, right: grid.left + grid.width + 16, top: grid.top - 8, bottom: grid.top + grid.height });
}

function describeCloud(spec, choices, { width, hiddenKeys }) {
  const { x, y, colouring, shaping, ellipses, labels, minRadius } = choices;
  const legends = new Legends(width);
  const { groups, symbols } = stylePoints(spec, choices, legends);
  for (const group of groups) {
    group.points = (hiddenKeys.has(group.key) ? [] : group.indices).map((index) => [x.values[index], y.values[index], index])
      .filter(([u, v]) => Number.isFinite(u + v) && Math.hypot(u, v) >= minRadius.radius);
  }
  const points = groups.flatMap((group) => group.points);
  const markers = new Map([...new Set(symbols)].map((symbol) => [symbol, toMarker(symbol, getMarkerSize(points.length))]));
  const toColour = colouring.values && createColourScale(colouring.values);
  const series = groups.map((group) => {
    const isRare = group.indices.length < 0.05 * spec.points.length;
    return {
      type: 'scatter', name: group.key, color: group.colour, z: group.isRest ? 2 : isRare ? 4 : 3, itemStyle: { opacity: isRare ? 0.95 : 0.8 },
      data: group.points.map((value) => ({ value, ...markers.get(symbols[value[2]]), ...(toColour && { itemStyle: { color: toColour(colouring.values[value[2]]) } }) })),
    };
  });
  const outlines = spec.circle ? createCircleSeries()
    : groups.filter((group) => ellipses.getSquaredRadius && !group.isRest && group.points.length >= MIN_ELLIPSE_POINTS)
      .map((group) => createOutlineSeries(group.key, traceEllipse(group.points, ellipses), group.colour));

  const plane = layOutPlane(spec, choices, [...points, ...outlines.flatMap((outline) => outline.data)], width, legends.height + 14);
  const placed = labelOuterPoints(spec, points, labels.count, plane);
  const notes = [ellipses.note, minRadius.radius > 0 && `Points within a radius of ${minRadius.radius} are omitted.`,
    labels.count > 0 && placed.count < points.length && `${placed.count} of ${formatCount(points.length)} points are labelled.`]
    .filter(Boolean).flatMap((note) => wrapText(note, width - 12, 2, TICK_FONT_SIZE));
  const bottom = plane.grid.top + plane.grid.height + 44;
  const graphic = [...legends.elements, ...placed.elements,
    ...notes.map((note, row) => createText(note, 6, bottom + 14 * row + 7, { fontSize: TICK_FONT_SIZE, fill: MUTED_COLOUR }))];
  const getTooltipLines = ({ value: [u, v, index] }) => [spec.points[index],
    ...[...new Set([colouring, shaping])].map(({ name, categories, values }) => (categories || values) && `${name}: ${categories?.[index] ?? formatNumber(values[index])}`),
    `${x.name}: ${formatNumber(u)}`, `${y.name}: ${formatNumber(v)}`];
  return { height: bottom + 14 * notes.length, option: createOption(plane.grid, plane.xAxis, plane.yAxis, [...series, ...outlines], graphic, getTooltipLines) };
}

function showCloud(parent, spec) {
  const shared = new Controls(parent);
  const categorical = spec.colourings.filter((colouring) => colouring.categories);
  shared.add('colouring', 'Colour by', [...spec.colourings, NO_CHOICE]);
  shared.add('shaping', 'Shape by', spec.circle || categorical.length === 0 ? [SAME_AS_COLOUR] : [SAME_AS_COLOUR, ...categorical, NO_CHOICE]);
  shared.add('ellipses', 'Ellipses', ELLIPSE_KINDS.slice(0, spec.circle ? 1 : undefined));
  shared.add('minRadius', 'Minimum radius', MIN_RADIUS_CHOICES.slice(0, spec.circle ? undefined : 1));
  shared.add('labels', 'Labels', LABEL_CHOICES, spec.circle ? 1 : 0);
  addPanels(parent, spec.panels, (panel, [x, y]) => {
    const own = new Controls(panel);
    own.add('x', 'Across', spec.axes, x);
    own.add('y', 'Up', spec.axes, y);
    addPlot(panel, (context) => describeCloud(spec, { ...shared.getChoices(), ...own.getChoices() }, context), [shared, own]);
  });
}
