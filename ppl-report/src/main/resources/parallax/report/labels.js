// Places labels beside points, so that they cover no point, label or leader line.
'use strict';

const LABEL_FONT_SIZE = 10;
const MAX_LABEL_CANDIDATES = 400;
const LABEL_DISTANCES = [6, 14, 24, 36, 52, 72];
const LABEL_DIRECTIONS = [0, 180, 270, 90, 330, 210, 30, 150, 300, 240, 60, 120]
  .map((degrees) => [Math.cos(degrees * Math.PI / 180), Math.sin(degrees * Math.PI / 180)]);

const containsPoint = (box, [x, y], margin) => x > box.left - margin && x < box.right + margin && y > box.top - margin && y < box.bottom + margin;
const intersectsBox = (a, b) => a.left < b.right + 2 && b.left < a.right + 2 && a.top < b.bottom && b.top < a.bottom;

// Yields the boxes that a label could take around a point, the nearest first, each with the pixels of its leader line.
function* listLabelPositions([x, y], textWidth) {
  for (const distance of LABEL_DISTANCES) {
    for (const [dx, dy] of LABEL_DIRECTIONS) {
      const left = x + distance * dx - textWidth * (Math.abs(dx) < 0.1 ? 0.5 : dx < 0 ? 1 : 0);
      const top = y + distance * dy + LABEL_FONT_SIZE / 2 * (dy - 1);
      const leader = Array.from({ length: distance / 2 - 2 }, (_, step) => [x + (4 + 2 * step) * dx, y + (4 + 2 * step) * dy]);
      yield { left, top, right: left + textWidth, bottom: top + LABEL_FONT_SIZE, leader };
    }
  }
}

// Takes `labels` ({ text, pixel }) in order of priority and the `pixels` of all points. A label without a free position is omitted.
function placeLabels(labels, maxCount, pixels, bounds) {
  const boxes = [];
  const leaderPixels = [];
  const elements = [];
  const isFree = (box) => containsPoint(bounds, [box.left, box.top], 0) && containsPoint(bounds, [box.right, box.bottom], 0)
    && !pixels.some((pixel) => containsPoint(box, pixel, 3.5))
    && !boxes.some((other) => intersectsBox(box, other) || box.leader.some((pixel) => containsPoint(other, pixel, 1)))
    && !leaderPixels.some((pixel) => containsPoint(box, pixel, 1))
    // A leader line through another point would seem to start there.
    && !box.leader.slice(2).some(([x, y]) => pixels.some((pixel) => Math.abs(pixel[0] - x) < 3 && Math.abs(pixel[1] - y) < 3));
  for (const label of labels.slice(0, MAX_LABEL_CANDIDATES)) {
    if (boxes.length === maxCount) break;
    const text = truncateText(label.text, 130, LABEL_FONT_SIZE);
    for (const box of listLabelPositions(label.pixel, measureText(text, LABEL_FONT_SIZE))) {
      if (!isFree(box)) continue;
      boxes.push(box);
      leaderPixels.push(...box.leader);
      elements.push(createText(text, box.left, (box.top + box.bottom) / 2, { fontSize: LABEL_FONT_SIZE, backgroundColor: '#fff' }));
      if (box.leader.length > 1) {
        elements.push({ type: 'polyline', z: 9, silent: true, shape: { points: [label.pixel, box.leader.at(-1)] }, style: { stroke: MUTED_COLOUR, lineWidth: 0.5 } });
      }
      break;
    }
  }
  return { elements, count: boxes.length };
}
