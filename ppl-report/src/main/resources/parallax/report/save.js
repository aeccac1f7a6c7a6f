// Saves a figure, with its title, as SVG or PNG. Nothing is requested: an image is built in memory from the SVG.
'use strict';

// About 380 dots per inch at the size on the screen, within the canvas area that every browser allows.
const PNG_SCALE = 4;
const MAX_PNG_PIXELS = 16e6;

function addSvgElement(parent, tag, attributes) {
  const element = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  return element;
}

// Returns a standalone document: `title` above the children of `content`, on white.
function composeSvg(title, { content, width, height }) {
  const [margin, fontSize, lineHeight] = [10, 14, 18];
  const lines = title ? wrapText(title, width - 12, 6, fontSize, 'bold') : [];
  const top = margin + lines.length * lineHeight + 6;
  const size = { width: Math.ceil(width + 2 * margin), height: Math.ceil(top + height + margin) };
  const svg = addSvgElement(document.createDocumentFragment(), 'svg', { ...size, viewBox: `0 0 ${size.width} ${size.height}`, 'font-family': FONT_FAMILY });
  addSvgElement(svg, 'title', {}).textContent = title;
  addSvgElement(svg, 'rect', { ...size, fill: '#fff' });
  lines.forEach((line, row) => {
    const attributes = { x: margin + 6, y: margin + fontSize + row * lineHeight, 'font-size': fontSize, 'font-weight': 'bold', fill: TEXT_COLOUR };
    addSvgElement(svg, 'text', attributes).textContent = line;
  });
  addSvgElement(svg, 'g', { transform: `translate(${margin} ${top})` }).append(...content.cloneNode(true).childNodes);
  return { ...size, markup: toSingleLine(new XMLSerializer().serializeToString(svg)) };
}

async function renderPng({ markup, width, height }) {
  const image = Object.assign(new Image(), { src: 'data:image/svg+xml,' + encodeURIComponent(markup) });
  await image.decode();
  const scale = Math.min(PNG_SCALE, Math.sqrt(MAX_PNG_PIXELS / (width * height)));
  const canvas = Object.assign(document.createElement('canvas'), { width: width * scale, height: height * scale });
  canvas.getContext('2d').drawImage(image, 0, 0, canvas.width, canvas.height);
  return new Promise((resolve) => { canvas.toBlob(resolve); });
}

function downloadBlob(blob, fileName) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement('a'), { href, download: fileName }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

// `render` returns the figure as { content, width, height, subtitle }, where `content` is an SVG element.
function addSaveButtons(parent, render) {
  const buttons = addElement(parent, 'div', { className: 'save' });
  for (const format of ['svg', 'png']) {
    addElement(buttons, 'button', {
      textContent: format.toUpperCase(), title: 'Save as ' + format.toUpperCase(),
      async onclick() {
        const figure = render();
        const title = [parent.closest('figure').querySelector('figcaption')?.textContent, figure.subtitle].filter(Boolean).join(': ');
        const svg = composeSvg(title, figure);
        const stem = [...title.replace(/[^\p{L}\p{N}]+/gu, ' ').trim()].slice(0, 60).join('') || 'figure';
        downloadBlob(format === 'svg' ? new Blob([svg.markup], { type: 'image/svg+xml' }) : await renderPng(svg), `${stem}.${format}`);
      },
    });
  }
}

// A ModelDiagram takes its styles from the page, so its copy needs them as attributes.
function renderDiagram(svg) {
  const content = svg.cloneNode(true);
  const copies = content.querySelectorAll('*');
  svg.querySelectorAll('*').forEach((element, index) => {
    const style = getComputedStyle(element);
    ['fill', 'stroke', 'stroke-width', 'font-size', 'font-weight', 'text-anchor'].forEach((name) => copies[index].setAttribute(name, style.getPropertyValue(name)));
  });
  return { content, width: Math.max(320, svg.viewBox.baseVal.width), height: svg.viewBox.baseVal.height };
}
