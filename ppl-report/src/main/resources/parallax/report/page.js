// Draws each figure when it is first shown, and runs the menus.
'use strict';

const encodedSeries = document.getElementById('series').textContent.split('\n');
const ROUNDED_NAN = -32768;

const showStatic = (describe) => (parent, spec) => addPlot(parent, (context) => describe(spec, context));
const SHOW_BY_TYPE = {
  layers: showStatic(describeLayers), bars: showStatic(describeBars), heat: showStatic(describeHeatMap),
  cloud: showCloud, boxes: showBoxes, clustered: showClusteredHeatMap, table: showTable,
};

// Replaces a reference by its numbers: doubles, or 16-bit integers that count units of the last of `decimals`.
function reviveSeries(_, value) {
  if (value?.series === undefined) return value;
  const binary = atob(encodedSeries[value.series]);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = binary.charCodeAt(i);
  if (value.decimals === undefined) return Array.from(new Float64Array(bytes.buffer));
  const scale = 10 ** value.decimals;
  return Array.from(new Int16Array(bytes.buffer), (units) => (units === ROUNDED_NAN ? NaN : units / scale));
}

function drawVisibleFigures() {
  for (const source of document.querySelectorAll('.grid:not([hidden]) .chart > script')) {
    const parent = source.parentElement;
    source.remove();
    try {
      const spec = JSON.parse(source.textContent, reviveSeries);
      SHOW_BY_TYPE[spec.type](parent, spec);
    } catch (error) {
      // One figure that fails must not take the others with it.
      console.error(error);
      addElement(parent, 'p', { textContent: 'This figure could not be drawn: ' + error });
    }
  }
}

for (const menu of document.querySelectorAll('.menu')) {
  const select = menu.querySelector('select');
  const showSelectedGrid = () => menu.querySelectorAll('.grid').forEach((grid, index) => { grid.hidden = index !== select.selectedIndex; });
  select.addEventListener('change', () => {
    showSelectedGrid();
    drawVisibleFigures();
  });
  showSelectedGrid();
}
for (const svg of document.querySelectorAll('.diagram svg')) addSaveButtons(svg.closest('figure'), () => renderDiagram(svg));
drawVisibleFigures();
