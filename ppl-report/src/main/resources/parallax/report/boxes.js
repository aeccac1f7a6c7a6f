// Shows BoxPlots: one variable by group, with every point.
'use strict';

const MAX_BOXES = 64;

// Tukey's box plot: R's type 7 quartiles, and whiskers to the furthest values within 1.5 interquartile ranges of them.
function computeBox(values) {
  const sorted = Float64Array.from(values).sort();
  const [lower, median, upper] = [0.25, 0.5, 0.75].map((probability) => {
    const position = probability * (sorted.length - 1);
    const below = sorted[Math.floor(position)];
    return below + (position % 1) * (sorted[Math.ceil(position)] - below);
  });
  const margin = 1.5 * (upper - lower);
  return [sorted.find((value) => value >= lower - margin), lower, median, upper, sorted.findLast((value) => value <= upper + margin)];
}

function describeBoxes(spec, { variable, grouping }, { width }) {
  const groups = groupByCategory(grouping.categories, MAX_BOXES)
    .map((group) => ({ ...group, indices: group.indices.filter((index) => Number.isFinite(variable.values[index])) }))
    .filter((group) => group.indices.length > 0);
  const rows = createRowAxis(grouping.name, groups.map((group) => `${group.name} (n\u00a0=\u00a0${formatCount(group.indices.length)})`), 0.4 * width);
  const rowHeight = Math.max(30, Math.min(70, 240 / groups.length));
  const markerSize = getMarkerSize(spec.points.length) - 2;
  // Multiples of the golden ratio spread the points evenly across a row, and the same way every time.
  const getJitter = (rank) => 0.6 * rowHeight * ((0.5 + 0.618034 * rank) % 1 - 0.5);
  const series = groups.map((group, row) => ({
    type: 'scatter', name: 'points', color: group.colour, ...toMarker(group.symbol, markerSize), itemStyle: { opacity: 0.7 }, z: 2,
    data: group.indices.map((index, rank) => ({ value: [variable.values[index], row, index], symbolOffset: [0, getJitter(rank)] })),
  }));
  const boxes = groups.map((group) => computeBox(group.indices.map((index) => variable.values[index])));
  series.push({
    type: 'boxplot', name: 'boxes', z: 3, silent: true, boxWidth: [0.66 * rowHeight, 0.66 * rowHeight], data: boxes,
    itemStyle: { color: 'none', borderColor: TEXT_COLOUR, borderWidth: 1 },
  });
  const xAxis = createFixedAxis(variable.name, variable.values);
  const option = createFramedOption(width, xAxis, rows.axis, series, new Legends(width), ({ value: [value, row, index] }) => [
    spec.points[index], `${grouping.name}: ${grouping.categories[index]}`, `${variable.name}: ${formatNumber(value)}`, `median of the group: ${formatNumber(boxes[row][2])}`]);
  Object.assign(option.grid, { containLabel: false, left: rows.width + 6, bottom: 44 });
  option.yAxis.name = '';
  option.graphic.push(createText(truncateText(grouping.name, width - 12, FONT_SIZE, 'bold'), 6, 14, { fontWeight: 'bold' }));
  return { height: option.grid.top + groups.length * rowHeight + 44, option };
}

function showBoxes(parent, spec) {
  addPanels(parent, spec.panels, (panel, [variable, grouping]) => {
    const controls = new Controls(panel);
    controls.add('variable', 'Show', spec.variables, variable);
    controls.add('grouping', 'by', spec.groupings, grouping);
    addPlot(panel, (context) => describeBoxes(spec, controls.getChoices(), context), [controls]);
  });
}
