// Describes Bars: named values, with intervals.
'use strict';

const BAR_LAYOUT = { barGap: '10%', barCategoryGap: '30%', barMaxWidth: 46 };

function createIntervalSeries(spec, bars, index) {
  const toPixel = (api, value) => api.coord(spec.horizontal ? [value, api.value(0)] : [api.value(0), value]);
  const hasBars = bars.values.some(Number.isFinite);
  const style = { stroke: hasBars && !spec.dots ? TEXT_COLOUR : getColour((spec.firstColour ?? 0) + index), lineWidth: hasBars ? 1.5 : 6 };
  return {
    type: 'custom', name: String(index), silent: true, z: 3, encode: spec.horizontal ? { y: 0, x: [1, 2] } : { x: 0, y: [1, 2] },
    data: bars.low.map((low, i) => [i, low, bars.high[i]]).filter((row) => row.every(Number.isFinite)),
    renderItem(_, api) {
      const shift = spec.dots || spec.stacked ? 0 : api.barLayout({ count: spec.bars.length, ...BAR_LAYOUT })[index].offsetCenter;
      const [[x1, y1], [x2, y2]] = [1, 2].map((end) => toPixel(api, api.value(end))
        .map((pixel, axis) => pixel + (axis === (spec.horizontal ? 1 : 0) ? shift : 0)));
      return { type: 'line', shape: { x1, y1, x2, y2 }, style };
    },
  };
}

function describeBars(spec, { width }) {
  const format = spec.percent ? formatPercent : formatNumber;
  const entries = spec.bars.map(({ name }, index) => ({
    name, key: String(index), colour: getColour((spec.firstColour ?? 0) + index), symbol: spec.dots ? getSymbol(index) : SYMBOLS[2],
  }));
  const series = entries.map(({ key, colour, symbol }, index) => ({
    type: spec.dots ? 'scatter' : 'bar', name: key, data: spec.bars[index].values.map(toFiniteOrNull), ...toMarker(symbol, 8),
    color: colour, itemStyle: { opacity: spec.dots ? 1 : 0.85 }, stack: spec.stacked ? 'all' : undefined, ...BAR_LAYOUT,
  }));
  spec.bars.forEach((bars, index) => bars.low && series.push(createIntervalSeries(spec, bars, index)));
  const legends = new Legends(width);
  const named = entries.filter((entry) => entry.name);
  if (named.length > 1) legends.addEntries('', named);
  const values = {
    ...createValueAxis(spec.valueLabel, spec.percent ? formatPercent : undefined),
    scale: Boolean(spec.dots), splitNumber: spec.limit ? 5 : 4, max: spec.limit?.[0],
  };
  const getTooltipLines = ({ seriesIndex, dataIndex: i }) => {
    const bars = spec.bars[seriesIndex];
    return [spec.names[i], bars.name, format(bars.values[i]) + (bars.low ? ` (${format(bars.low[i])} to ${format(bars.high[i])})` : '')];
  };
  if (!spec.horizontal) {
    const names = createCategoryAxis(spec.nameLabel, spec.names.map((name) => truncateText(name, 180)));
    return { height: 200 + legends.height, option: createFramedOption(width, names, values, series, legends, getTooltipLines) };
  }
  const rows = createRowAxis(spec.nameLabel, spec.names, 0.5 * width);
  const option = createFramedOption(width, values, rows.axis, series, legends, getTooltipLines);
  // ECharts measures only a sample of a long axis's labels.
  Object.assign(option.grid, { containLabel: false, left: rows.width + 6, bottom: option.grid.bottom + 20 });
  const rowCount = spec.names.length * (spec.stacked || spec.dots ? 1 : Math.max(1, 0.6 * spec.bars.length));
  return { height: 66 + legends.height + Math.max(rowCount * rows.rowHeight, Math.min(rowCount * 44, 130)), option };
}
