// Describes a Chart: layers over two numeric axes.
'use strict';

function createLayerSeries(layer, index, markerSize) {
  const data = layer.x.map((x, i) => [toFiniteOrNull(x), toFiniteOrNull(layer.y[i])]);
  const base = { name: String(index), data, color: getColour(index), emphasis: { disabled: true } };
  // Past the first four colours, a dash pattern also tells lines apart.
  const dashes = ['solid', [7, 3], [2, 2], [9, 3, 2, 3]][Math.floor(index / 4) % 4];
  const createLine = (width, opacity) => ({ ...base, type: 'line', z: 3, showSymbol: false, symbol: 'none', lineStyle: { width, opacity, type: dashes } });
  switch (layer.kind) {
    case 'line': return data.length > 150 ? createLine(1, 0.85) : createLine(2, 1);
    case 'faint': return { ...createLine(1, 0.3), silent: true, z: 1 };
    case 'area': return { ...createLine(1, 1), areaStyle: { opacity: 0.3 } };
    case 'points': return { ...base, type: 'scatter', z: 2, ...toMarker(getSymbol(index), markerSize), itemStyle: { opacity: 0.7 } };
    case 'markX': return { ...createLine(0, 0), name: 'mark', ...createMarkLine(layer.name, { xAxis: layer.x[0] }) };
    case 'markY': return { ...createLine(0, 0), name: 'mark', ...createMarkLine(layer.name, { yAxis: layer.y[0] }) };
    case 'trajectory': return { ...createLine(1.5, 1), showSymbol: true, showAllSymbol: true, symbol: 'circle', symbolSize: 4, markLine: markEnds(data) };
    default: return createBand(layer, base);
  }
}

function markEnds(path) {
  const createSegment = (from, to, first, last) => [{ coord: from, symbol: first }, { coord: to, symbol: last }];
  const data = path.length < 2 ? [] : [
    createSegment(path[0], path[1], 'emptyCircle', 'none'), createSegment(path.at(-2), path.at(-1), 'none', 'arrow')];
  return { silent: true, symbolSize: 9, lineStyle: { type: 'solid' }, label: { show: false }, data };
}

function createBand(layer, base) {
  const data = layer.x.map((x, i) => [x, layer.y[i], layer.high[i]]).filter((row) => row.every(Number.isFinite));
  const outline = [...data.map(([x, low]) => [x, low]), ...data.map(([x, , high]) => [x, high]).reverse()];
  return {
    ...base, type: 'custom', data, encode: { x: 0, y: [1, 2] }, silent: true, clip: true, z: 1,
    renderItem: (item, api) => (item.dataIndex > 0 ? null
      : { type: 'polygon', shape: { points: outline.map((point) => api.coord(point)) }, style: { fill: base.color, opacity: 0.18 } }),
  };
}

function describeLayers(spec, { width }) {
  const drawn = spec.layers.filter((layer) => !layer.kind.startsWith('mark'));
  const scattered = drawn.filter((layer) => layer.kind === 'points');
  const markerSize = getMarkerSize(scattered.flatMap((layer) => layer.y).filter(Number.isFinite).length);
  const names = [...new Set(drawn.map((layer) => layer.name))];
  const series = spec.layers.map((layer) => createLayerSeries(layer, Math.max(0, names.indexOf(layer.name)), markerSize));
  const x = { ...createValueAxis(spec.xLabel), splitLine: { show: false }, axisLine: { show: true, onZero: false, lineStyle: { color: GREY } } };
  const y = { ...createValueAxis(spec.yLabel), splitNumber: spec.small ? 3 : 5 };
  if (spec.ticks) {
    Object.assign(x, { min: -1, max: spec.ticks.length, minInterval: 1, splitNumber: Math.min(spec.ticks.length + 1, 25) });
    x.axisLabel.formatter = (position) => truncateText(spec.ticks[position] ?? '', 110);
  } else if (spec.xLog) {
    x.type = 'log';
  } else if (drawn.every((layer) => ['line', 'faint', 'band'].includes(layer.kind))) {
    Object.assign(x, { min: 'dataMin', max: 'dataMax' });
    Object.assign(x.axisLabel, { showMinLabel: false, showMaxLabel: false });
  }
  if (spec.yLog) y.type = 'log';
  const entries = names.map((name, index) => ({
    name, key: String(index), colour: getColour(index), symbol: getSymbol(scattered.some((layer) => layer.name === name) ? index : 0),
  })).filter((entry) => entry.name);
  const legends = new Legends(width);
  if (entries.length > 1) legends.addEntries('', entries);
  const option = createFramedOption(width, x, y, series, legends, ({ seriesIndex, value }) => [spec.layers[seriesIndex].name,
    (spec.ticks ? spec.ticks[value[0]] : formatNumber(value[0])) + ', ' + formatNumber(value[1])]);
  if (!spec.yLabel && drawn.length < spec.layers.length) option.grid.top += 8;
  return { height: (spec.small ? 170 : 280) + Math.max(0, legends.height - Legends.ROW_HEIGHT), option };
}
