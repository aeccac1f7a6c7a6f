// Hierarchical clustering, and its dendrogram.
'use strict';

// Missing coordinates count as the mean of the others' squared differences, as in R's dist.
function computeSquaredDistance(a, b) {
  let [sum, count] = [0, 0];
  for (let i = 0; i < a.length; i++) {
    if (Number.isNaN(a[i] - b[i])) continue;
    sum += (a[i] - b[i]) ** 2;
    count++;
  }
  return sum * a.length / count;
}

// Returns the tree of Ward's method by the Lance-Williams update. A node has a height, its leaves in order, and any children.
function clusterByWard(vectors) {
  const measured = vectors.map((a) => vectors.map((b) => computeSquaredDistance(a, b)));
  // Two vectors without a common coordinate are taken to be as far apart as any.
  const maxDistance = Math.max(0, findRange(measured.flat())[1]);
  const distances = measured.map((row) => row.map((distance) => (Number.isNaN(distance) ? maxDistance : distance)));
  const nodes = vectors.map((_, index) => ({ height: 0, leaves: [index] }));
  let active = vectors.map((_, index) => index);
  while (active.length > 1) {
    let [first, second] = active;
    for (const i of active) {
      for (const j of active) {
        if (i < j && distances[i][j] < distances[first][second]) [first, second] = [i, j];
      }
    }
    const between = distances[first][second];
    active = active.filter((index) => index !== second);
    for (const other of active.filter((index) => index !== first)) {
      const [a, b, c] = [first, second, other].map((index) => nodes[index].leaves.length);
      distances[first][other] = ((a + c) * distances[first][other] + (b + c) * distances[second][other] - c * between) / (a + b + c);
      distances[other][first] = distances[first][other];
    }
    const children = [nodes[first], nodes[second]];
    nodes[first] = { height: Math.sqrt(Math.max(0, between)), leaves: children.flatMap((child) => child.leaves), children };
  }
  return nodes[0];
}

// Returns a line for each merge. `toPixel` takes a position along the leaves and a height as a fraction of the root's.
function drawDendrogram(root, toPixel) {
  const elements = [];
  const drawNode = (node) => {
    if (!node.children) return root.leaves.indexOf(node.leaves[0]) + 0.5;
    const [from, to] = node.children.map(drawNode);
    const points = [[from, node.children[0]], [from, node], [to, node], [to, node.children[1]]]
      .map(([position, { height }]) => toPixel(position, height / (root.height || 1)));
    elements.push({ type: 'polyline', silent: true, shape: { points }, style: { stroke: MUTED_COLOUR, lineWidth: 0.7 } });
    return (from + to) / 2;
  };
  drawNode(root);
  return elements;
}
