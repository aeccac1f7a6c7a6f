// Outlines of ellipses for groups of points.
'use strict';

const MIN_ELLIPSE_POINTS = 4;

// Each squared radius is in units of the group's sample covariance, for a group of n points.
const ELLIPSE_KINDS = [
  { name: 'none' },
  // The chi-square quantile with 2 degrees of freedom.
  { name: '95% of each group', note: 'Ellipses hold 95% of a normal fitted to each group.', getSquaredRadius: () => -2 * Math.log(0.05) },
  // Hotelling's T-squared quantile over n, which has a closed form in two dimensions.
  { name: '95% CI of the mean', note: "Ellipses are 95% confidence regions of each group's mean.",
    getSquaredRadius: (n) => (n - 1) / n * (0.05 ** (-2 / (n - 2)) - 1) },
];

const traceCircle = (radius) => Array.from({ length: 97 }, (_, step) => [Math.cos, Math.sin].map((wave) => radius * wave(step * Math.PI / 48)));

// Maps a circle through the Cholesky factor of the covariance of `points`.
function traceEllipse(points, kind) {
  const average = (getValue, divisor) => points.reduce((sum, point) => sum + getValue(point), 0) / divisor;
  const mean = [0, 1].map((axis) => average((point) => point[axis], points.length));
  const getCovariance = (a, b) => average((point) => (point[a] - mean[a]) * (point[b] - mean[b]), points.length - 1);
  const xx = Math.sqrt(getCovariance(0, 0));
  const yx = xx > 0 ? getCovariance(0, 1) / xx : 0;
  const yy = Math.sqrt(Math.max(0, getCovariance(1, 1) - yx * yx));
  return traceCircle(Math.sqrt(kind.getSquaredRadius(points.length))).map(([u, v]) => [mean[0] + xx * u, mean[1] + yx * u + yy * v]);
}

function createOutlineSeries(name, outline, colour, type = 'solid') {
  return { type: 'line', name, data: outline, color: colour, symbol: 'none', silent: true, z: 2, lineStyle: { width: 1.2, type } };
}
