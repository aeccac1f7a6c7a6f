// Lays out legends above a plot. They wrap onto as many rows as they need, and are part of a saved figure.
'use strict';

class Legends {
  static ROW_HEIGHT = 18;
  static MARGIN = 6;

  // For ECharts' `graphic`.
  elements = [];

  height = 0;
  #width;

  constructor(width) {
    this.#width = width;
  }

  // An entry has a name, a colour and a symbol. A click on one with a `key` hides or shows the series of that name.
  addEntries(title, entries) {
    const left = this.#startRow(title);
    let x = left;
    for (const { name, colour, symbol, key } of entries) {
      const text = truncateText(name, Math.min(320, this.#width - left - 22));
      const entryWidth = 16 + measureText(text);
      if (x > left && x + entryWidth > this.#width) {
        x = left;
        this.height += Legends.ROW_HEIGHT;
      }
      const y = this.#getRowCentre();
      const interaction = { info: key, silent: key === undefined };
      const points = symbol.map(([dx, dy]) => [x + 6 + 9 * dx, y + 9 * dy]);
      this.elements.push({ type: 'polygon', shape: { points }, style: { fill: colour }, ...interaction },
        { ...createText(text, x + 16, y), ...interaction });
      x += entryWidth + 12;
    }
  }

  // `colours` run from the text `minLabel` to `maxLabel`.
  addColourBar(title, colours, minLabel, maxLabel) {
    const left = this.#startRow(title);
    const y = this.#getRowCentre();
    const x = left + measureText(minLabel) + 5;
    const width = Math.min(120, this.#width - x - measureText(maxLabel) - 10);
    const colorStops = colours.map((color, index) => ({ offset: index / (colours.length - 1), color }));
    const fill = { type: 'linear', x: 0, y: 0, x2: 1, y2: 0, colorStops };
    this.elements.push(createText(minLabel, left, y), createText(maxLabel, x + width + 5, y),
      { type: 'rect', silent: true, shape: { x, y: y - 5, width, height: 10 }, style: { fill, stroke: GREY, lineWidth: 0.5 } });
  }

  addNumericScale(title, values) {
    const [min, max] = findRange(values);
    this.addColourBar(title, SEQUENTIAL_COLOURS, formatNumber(min), formatNumber(max));
  }

  // Returns the x coordinate of the first entry. A long title has a row of its own.
  #startRow(title) {
    this.height += Legends.ROW_HEIGHT + (this.height > 0 ? 2 : 0);
    if (!title) return Legends.MARGIN;
    const text = truncateText(title, this.#width - 2 * Legends.MARGIN, FONT_SIZE, 'bold');
    this.elements.push(createText(text, Legends.MARGIN, this.#getRowCentre(), { fontWeight: 'bold' }));
    const titleWidth = measureText(text, FONT_SIZE, 'bold');
    if (titleWidth < this.#width / 4) return Legends.MARGIN + titleWidth + 10;
    this.height += Legends.ROW_HEIGHT;
    return Legends.MARGIN;
  }

  #getRowCentre() {
    return this.height - Legends.ROW_HEIGHT / 2;
  }
}
