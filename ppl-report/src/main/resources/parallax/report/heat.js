// Describes a HeatMap.
'use strict';

function chooseCellFormat(spec, limit) {
  if (spec.percent) return (fraction) => (100 * fraction).toFixed(fraction < 0.0995 ? 1 : 0) + '%';
  if (spec.values.flat().every(Number.isInteger)) return formatCount;
  if (limit >= 100) return (value) => formatNumber(value, 2);
  return (value) => value.toFixed(limit < 3 ? 2 : 1).replace(/^-(?=[0.]+$)/, '');
}

// Returns the horizontal axis, and the height of its labels. Names that do not fit their columns are rotated.
function createColumnAxis(spec, cellWidth) {
  if (spec.strips) return { axis: { ...createCategoryAxis(spec.xLabel, spec.columns), nameGap: 10, axisLabel: { show: false } }, height: 4 };
  const labels = spec.columns.map((name) => truncateText(name, 150));
  const labelWidth = measureWidest(labels);
  const isRotated = labelWidth > Math.max(cellWidth - 6, 22);
  const height = isRotated ? labelWidth + 10 : 20;
  const axis = { ...createCategoryAxis(spec.xLabel, labels), nameGap: height + 8 };
  Object.assign(axis.axisLabel, { rotate: isRotated ? 90 : 0, interval: cellWidth >= (isRotated ? FONT_SIZE : labelWidth + 2) ? 0 : 'auto' });
  return { axis, height };
}

function describeHeatMap(spec, { width }) {
  const [min, max] = spec.strips ? [0, 1] : findRange(spec.values.flat());
  const limit = Math.max(-min, max, ...(spec.reach ?? []), 0) || 1;
  const format = chooseCellFormat(spec, limit);
  const colours = min < 0 ? ['#b2182b', '#ffffff', PALETTE[0]] : spec.strips ? ['#e4e7eb', '#5b93c7'] : ['#eef4fa', '#7fb0d8', '#17508c'];
  const visualMap = { show: false, min: min < 0 ? -limit : 0, max: limit, inRange: { color: colours } };
  const muted = new Set(spec.muted);
  const data = spec.values.flatMap((row, y) => row.map((value, x) => (muted.has(y + ' ' + x)
    ? { value: [x, y, toFiniteOrNull(value)], itemStyle: { color: '#f6f7f9' }, label: { color: '#8f99a6' } }
    : { value: [x, y, toFiniteOrNull(value)], label: { color: Math.abs(value) > 0.72 * limit ? '#fff' : TEXT_COLOUR } })));

  const rows = createRowAxis(spec.yLabel, spec.rows, 0.4 * width);
  const left = rows.width + (spec.yLabel ? 32 : 6);
  const cellWidth = (width - left - 10) / spec.columns.length;
  const columns = createColumnAxis(spec, cellWidth);
  const showsValues = !spec.strips && cellWidth > 30 && cellWidth > 4 + measureWidest(spec.values.flat().map(format), TICK_FONT_SIZE);
  const legends = new Legends(width);
  if (!spec.strips && !showsValues) legends.addColourBar('', colours, format(visualMap.min), format(limit));
  const series = [{
    type: 'heatmap', data, emphasis: { disabled: true },
    itemStyle: spec.strips ? {} : { borderColor: '#fff', borderWidth: cellWidth > 12 ? 2 : 0 },
    label: { show: showsValues, fontSize: TICK_FONT_SIZE, formatter: (item) => format(item.value[2]) },
  }];
  const yAxis = { ...rows.axis, nameGap: rows.width + 12, ...(spec.strips && { z: 5, splitLine: { show: true, lineStyle: { color: '#fff', width: 5 } } }) };
  const grid = { left, right: 10, top: legends.height + 10, bottom: columns.height + (spec.xLabel ? 24 : 4) };
  const option = createOption(grid, columns.axis, yAxis, series, legends.elements,
    ({ value: [column, row, value] }) => [spec.rows[row], spec.columns[column], format(value)]);
  const rowHeight = spec.strips ? 32 : spec.rows.length > 8 ? Math.max(26, rows.rowHeight) : 44;
  return { height: grid.top + spec.rows.length * rowHeight + grid.bottom, option: { ...option, visualMap } };
}
