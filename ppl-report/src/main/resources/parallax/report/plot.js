// Puts plots and their controls into the document.
'use strict';

// With more marks, a canvas draws faster. A saved figure is always drawn again as SVG.
const MAX_SVG_MARKS = 1500;

function addElement(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// A row of menus.
class Controls {
  #menus = [];

  constructor(parent) {
    this.element = addElement(parent, 'div', { className: 'controls' });
  }

  // Each of `options` has a name. A menu without a choice is hidden.
  add(key, label, options, selectedIndex = 0) {
    const select = addElement(addElement(this.element, 'label', { textContent: label + ' ', hidden: options.length < 2 }), 'select');
    options.forEach(({ name }) => addElement(select, 'option', { textContent: name }));
    select.selectedIndex = selectedIndex;
    this.#menus.push({ key, options, select });
  }

  getChoices() {
    return Object.fromEntries(this.#menus.map(({ key, options, select }) => [key, options[select.selectedIndex]]));
  }

  onChange(listener) {
    this.#menus.forEach(({ select }) => select.addEventListener('change', listener));
  }
}

// All panels exist before any is filled, so that each has its final width.
function addPanels(parent, settings, fillPanel) {
  const panels = addElement(parent, 'div', { className: 'panels' });
  settings.map(() => addElement(panels, 'div')).forEach((panel, index) => fillPanel(panel, settings[index]));
}

// `describe` takes { width, hiddenKeys } and returns { height, option, subtitle }. It runs again when the width or any of `controls` changes.
function addPlot(parent, describe, controls = []) {
  const container = addElement(parent, 'div', { className: 'plot' });
  const hiddenKeys = new Set();
  // A hidden container has no width yet.
  let width = 600;
  let chart;

  function describeVisible() {
    const description = describe({ width, hiddenKeys });
    const { series, graphic } = description.option;
    series.filter(({ name }) => hiddenKeys.has(name)).forEach((hidden) => Object.assign(hidden, { data: [], markLine: undefined }));
    graphic.filter(({ info }) => hiddenKeys.has(info)).forEach(({ style }) => { style.opacity = 0.25; });
    return description;
  }

  function draw() {
    width = container.clientWidth || width;
    const { height, option } = describeVisible();
    const markCount = option.series.reduce((sum, series) => sum + (series.type === 'line' ? 1 : series.data.length), 0);
    container.style.height = height + 'px';
    chart?.dispose();
    chart = echarts.init(container, null, { width, height, renderer: markCount > MAX_SVG_MARKS ? 'canvas' : 'svg' });
    chart.setOption(option);
    chart.on('click', ({ info }) => {
      if (info === undefined) return;
      if (!hiddenKeys.delete(info)) hiddenKeys.add(info);
      // The chart cannot be disposed of inside its own event.
      setTimeout(draw);
    });
  }

  function renderSvg() {
    const { height, option, subtitle } = describeVisible();
    const copy = echarts.init(document.createElement('div'), null, { width, height, renderer: 'svg' });
    copy.setOption(option);
    const content = copy.getDom().querySelector('svg').cloneNode(true);
    copy.dispose();
    return { content, width, height, subtitle };
  }

  draw();
  addSaveButtons(parent, renderSvg);
  controls.forEach((row) => row.onChange(() => {
    hiddenKeys.clear();
    draw();
  }));
  new ResizeObserver(() => requestAnimationFrame(() => container.clientWidth > 0 && container.clientWidth !== width && draw())).observe(container);
}
