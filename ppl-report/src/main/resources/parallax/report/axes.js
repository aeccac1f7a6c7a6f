// The parts of ECharts' options that all figures share.
// Names are the user's text: they reach ECharts only through functions and plain text, never as templates, rich text, keys or HTML.
'use strict';

const TICK_FONT_SIZE = 11;
const MAX_TICK_INTERVALS = 8;
const toFiniteOrNull = (value) => (Number.isFinite(value) ? value : null);

function createTooltip(getLines) {
  return {
    confine: true,
    textStyle: { color: TEXT_COLOUR, fontSize: FONT_SIZE },
    formatter(item) {
      const box = document.createElement('div');
      box.style.whiteSpace = 'pre-line';
      box.textContent = getLines(item).filter(Boolean).join('\n');
      return box;
    },
  };
}

function createValueAxis(name, format = (value) => formatNumber(value, 12)) {
  return {
    type: 'value', scale: true, name, nameLocation: 'middle', nameGap: 26, nameTextStyle: { color: TEXT_COLOUR },
    axisLine: { show: false, onZero: false }, axisTick: { show: false }, splitLine: { lineStyle: { color: GRID_COLOUR } },
    axisLabel: { fontFamily: FONT_FAMILY, color: MUTED_COLOUR, fontSize: TICK_FONT_SIZE, hideOverlap: true, formatter: format },
  };
}

function createCategoryAxis(name, labels) {
  return {
    ...createValueAxis(name), type: 'category', data: labels.map((_, index) => String(index)), splitLine: { show: false },
    axisLabel: { fontFamily: FONT_FAMILY, color: TEXT_COLOUR, fontSize: FONT_SIZE, lineHeight: 13, formatter: (index) => labels[index] },
  };
}

// Returns a vertical axis that lists every name from the top, on up to two lines, with its width and a row's least height.
function createRowAxis(name, rowNames, maxWidth) {
  const lines = rowNames.map((rowName) => wrapText(rowName, maxWidth, 2));
  const axis = { ...createCategoryAxis(name, lines.map((parts) => parts.join('\n'))), inverse: true };
  axis.axisLabel.interval = 0;
  return { axis, width: measureWidest(lines.flat()) + 8, rowHeight: lines.some((parts) => parts.length > 1) ? 30 : 21 };
}

// Returns an axis with round ends that contains `values`.
function createFixedAxis(name, values) {
  let [low, high] = findRange(values);
  if (!(high > low)) [low, high] = Number.isFinite(low) ? [low - (Math.abs(low) || 1), low + (Math.abs(low) || 1)] : [0, 1];
  const magnitude = 10 ** Math.floor(Math.log10((high - low) / MAX_TICK_INTERVALS));
  const interval = magnitude * [1, 2, 5, 10].find((factor) => factor * magnitude >= (high - low) / MAX_TICK_INTERVALS);
  const [min, max] = [Math.floor(low / interval), Math.ceil(high / interval)].map((count) => Number((count * interval).toPrecision(15)));
  return { ...createValueAxis(name), min, max, interval };
}

function createOption(grid, xAxis, yAxis, series, graphic, getTooltipLines) {
  // Drawn progressively, a large series would come late and cover those above it.
  return {
    animation: false, progressive: 0, textStyle: { fontFamily: FONT_FAMILY },
    grid, xAxis, yAxis, series, graphic, tooltip: createTooltip(getTooltipLines),
  };
}

// Leaves the margins to ECharts. The name of the vertical axis stands above it, where no width of its labels can reach it.
function createFramedOption(width, xAxis, yAxis, series, legends, getTooltipLines) {
  const grid = { left: 6, right: 18, top: legends.height + (yAxis.name ? 30 : 12), bottom: xAxis.name ? 24 : 4, containLabel: true };
  const above = { nameLocation: yAxis.inverse ? 'start' : 'end', nameGap: 12, nameTextStyle: { color: TEXT_COLOUR, align: 'left' } };
  const [x, y] = [xAxis, { ...yAxis, ...above }].map((axis) => ({ ...axis, name: truncateText(axis.name ?? '', 0.7 * width) }));
  return createOption(grid, x, y, series, legends.elements, getTooltipLines);
}

// Returns the properties of a series that draws a dashed line at `position`, which has `xAxis` or `yAxis`.
function createMarkLine(name, position) {
  const label = { position: position.xAxis === undefined ? 'insideEndTop' : 'end', distance: 2, color: MUTED_COLOUR, formatter: () => toSingleLine(name) };
  return { markLine: { silent: true, symbol: 'none', precision: 20, data: [position], lineStyle: { color: MUTED_COLOUR, type: 'dashed' }, label } };
}
