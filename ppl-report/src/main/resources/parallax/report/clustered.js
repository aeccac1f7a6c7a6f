// Shows a ClusteredHeatMap: a matrix ordered by its dendrograms, with strips of annotations.
'use strict';

const STRIP_SIZE = 13;
const DENDROGRAM_SIZE = 44;
const MAX_Z_SCORE = 2.5;
const DIVERGING_COLOURS = ['#2166ac', '#92c5de', '#f7f7f7', '#f4a582', '#b2182b'];
const MISSING_CELL_COLOUR = '#8c939c';

// Returns the colour of each item under an annotation, and adds its legend. Its categories take colours from `firstColour` on.
function colourAnnotation({ name, categories, values }, firstColour, legends) {
  if (values) {
    legends.addNumericScale(name, values);
    return { colours: values.map(createColourScale(values)), colourCount: 0 };
  }
  const groups = groupByCategory(categories, PALETTE.length)
    .map((group, index) => ({ ...group, symbol: SYMBOLS[2], colour: group.isRest ? group.colour : getColour(firstColour + index) }));
  legends.addEntries(name, groups);
  const colours = [];
  groups.forEach((group) => group.indices.forEach((index) => { colours[index] = group.colour; }));
  return { colours, colourCount: groups.length };
}

// Returns a rectangle for each run of one colour. `toShape` takes the run's start and length.
function drawStrip(colours, toShape) {
  const starts = colours.map((_, index) => index).filter((index) => colours[index] !== colours[index - 1]);
  return starts.map((start, run) => ({ type: 'rect', silent: true, shape: toShape(start, (starts[run + 1] ?? colours.length) - start), style: { fill: colours[start] } }));
}

function describeClusteredHeatMap(spec, subset, { width }) {
  const { columnAnnotations = [], rowAnnotations = [] } = spec;
  subset.rowTree ??= clusterByWard(subset.rows.map((row) => spec.values[row]));
  subset.columnTree ??= clusterByWard(spec.columns.map((_, column) => subset.rows.map((row) => spec.values[row][column])));
  const rows = subset.rowTree.leaves.map((index) => subset.rows[index]);
  const columns = subset.columnTree.leaves;

  const legends = new Legends(width);
  legends.addColourBar('z-score', DIVERGING_COLOURS, `≤ -${MAX_Z_SCORE}`, `≥ ${MAX_Z_SCORE}`);
  if (rows.some((row) => spec.values[row].some(Number.isNaN))) legends.addEntries('', [{ name: 'missing', colour: MISSING_CELL_COLOUR, symbol: SYMBOLS[2] }]);
  let firstColour = 0;
  const [columnStrips, rowStrips] = [columnAnnotations, rowAnnotations].map((annotations) => annotations.map((annotation) => {
    const { colours, colourCount } = colourAnnotation(annotation, firstColour, legends);
    firstColour += colourCount;
    return colours;
  }));

  const fitName = (name) => truncateText(name, 0.28 * width, TICK_FONT_SIZE);
  const [rowNames, stripNames] = [rows.map((row) => spec.rows[row]), columnAnnotations.map(({ name }) => name)].map((names) => names.map(fitName));
  const left = DENDROGRAM_SIZE + 4 + STRIP_SIZE * rowStrips.length;
  const dendrogramBottom = legends.height + 8 + DENDROGRAM_SIZE;
  const grid = {
    left, top: dendrogramBottom + 4 + STRIP_SIZE * columnStrips.length,
    width: width - left - measureWidest([...rowNames, ...stripNames], TICK_FONT_SIZE) - 10, height: STRIP_SIZE * Math.max(rows.length, 6),
  };
  const [cellWidth, cellHeight] = [grid.width / columns.length, grid.height / rows.length];
  const createName = (name, y) => createText(name, left + grid.width + 5, y, { fontSize: TICK_FONT_SIZE });
  const getStripTop = (strip) => dendrogramBottom + 2 + STRIP_SIZE * strip;
  const graphic = [...legends.elements,
    { type: 'rect', silent: true, shape: { x: left + 1, y: grid.top + 1, width: grid.width - 2, height: grid.height - 2 }, style: { fill: MISSING_CELL_COLOUR } },
    ...drawDendrogram(subset.columnTree, (position, height) => [left + position * cellWidth, dendrogramBottom - height * DENDROGRAM_SIZE]),
    ...drawDendrogram(subset.rowTree, (position, height) => [1 + (1 - height) * DENDROGRAM_SIZE, grid.top + position * cellHeight]),
    ...columnStrips.flatMap((colours, strip) => drawStrip(columns.map((column) => colours[column]),
      (start, length) => ({ x: left + start * cellWidth, y: getStripTop(strip), width: length * cellWidth, height: STRIP_SIZE - 2 }))),
    ...rowStrips.flatMap((colours, strip) => drawStrip(rows.map((row) => colours[row]),
      (start, length) => ({ x: DENDROGRAM_SIZE + 3 + STRIP_SIZE * strip, y: grid.top + start * cellHeight, width: STRIP_SIZE - 2, height: length * cellHeight }))),
    ...stripNames.map((name, strip) => createName(name, getStripTop(strip) + STRIP_SIZE / 2 - 1)),
    ...rowNames.map((name, row) => createName(name, grid.top + (row + 0.5) * cellHeight))];

  const columnNames = cellWidth >= LABEL_FONT_SIZE ? columns.map((column) => truncateText(spec.columns[column], 110, LABEL_FONT_SIZE)) : [];
  const nameHeight = measureWidest(columnNames, LABEL_FONT_SIZE) + 10;
  const xAxis = { ...createCategoryAxis(spec.xLabel, columns.map((_, index) => columnNames[index] ?? '')), nameGap: nameHeight };
  Object.assign(xAxis.axisLabel, { rotate: 90, interval: 0, margin: 4, fontSize: LABEL_FONT_SIZE, show: columnNames.length > 0 });
  const yAxis = { ...createCategoryAxis('', rowNames), inverse: true, show: false };
  const data = rows.flatMap((row, y) => columns.map((column, x) => [x, y, spec.values[row][column]])).filter((cell) => !Number.isNaN(cell[2]));
  const describeAnnotations = (annotations, index) => annotations.map(({ name, categories, values }) => `${name}: ${categories?.[index] ?? formatNumber(values[index])}`);
  const option = createOption(grid, xAxis, yAxis, [{ type: 'heatmap', data, emphasis: { disabled: true } }], graphic, ({ value: [x, y, value] }) => [
    spec.rows[rows[y]], ...describeAnnotations(rowAnnotations, rows[y]),
    spec.columns[columns[x]], ...describeAnnotations(columnAnnotations, columns[x]), `z-score: ${formatNumber(value)}`]);
  option.visualMap = { show: false, min: -MAX_Z_SCORE, max: MAX_Z_SCORE, inRange: { color: DIVERGING_COLOURS } };
  return { height: grid.top + grid.height + nameHeight + 18, option, subtitle: subset.name };
}

function showClusteredHeatMap(parent, spec) {
  const controls = new Controls(parent);
  controls.add('subset', 'Show', spec.subsets);
  addPlot(parent, (context) => describeClusteredHeatMap(spec, controls.getChoices().subset, context), [controls]);
}
