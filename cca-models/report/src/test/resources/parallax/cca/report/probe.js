// Runs after a page's own scripts: operates every menu, tooltip, table and save button, and logs what it saw.
(async () => {
  const seen = [];
  const getTitle = (element) => element.closest('figure').querySelector('figcaption')?.textContent;
  const waitForEventLoop = () => new Promise((resolve) => { setTimeout(resolve, 50); });

  function selectOption(select, index) {
    select.selectedIndex = index;
    select.dispatchEvent(new Event('change'));
  }

  // Each control ends on the option that draws most.
  function operateMenus() {
    for (const select of document.querySelectorAll('select')) {
      const label = select.parentElement.firstChild.textContent.trim();
      const [first, last] = [select.selectedIndex, select.length - 1];
      const indices = select.closest('.controls') ? [1, last, { Ellipses: last, Labels: last, 'Shape by': 2 }[label] ?? first]
        : [...[...select.options].map((option) => option.index), first];
      indices.forEach((index) => index <= last && index !== select.selectedIndex && selectOption(select, index));
    }
  }

  function inspectPlot(plot) {
    const chart = echarts.getInstanceByDom(plot);
    const canvas = plot.querySelector('canvas');
    const isColoured = (paint) => /^(#[0-9a-f]{6}|rgb)/.test(paint) && !['#e9ecf0', '#b4bcc7'].includes(paint);
    const isDrawn = canvas
      ? canvas.getContext('2d').getImageData(canvas.width / 2, 0, 9, canvas.height).data.some((level) => level > 0)
      : [...plot.querySelectorAll('path')].some((path) => ['fill', 'stroke'].some((paint) => isColoured(path.getAttribute(paint))));
    seen.push((isDrawn ? 'drawn ' : 'fault blank: ') + getTitle(plot));
    const points = chart.getOption().series.filter((one) => one.type === 'scatter').flatMap((one) => one.data).filter((point) => ![point].flat().includes(null));
    if (!canvas && plot.querySelectorAll('path').length < points.length) seen.push('fault some points are left for later frames');
    chart.dispatchAction({ type: 'showTip', seriesIndex: 0, dataIndex: 0 });
  }

  function inspectTable(table) {
    const record = (step) => seen.push(`${step} ${getTitle(table)}: ${[...table.tBodies[0].rows].map((row) => row.innerText).join('\n')}`);
    const search = table.closest('.chart').querySelector('input');
    record('table');
    table.querySelector('th button').click();
    table.querySelector('th button').click();
    record('descending');
    search.value = 'F3, F5';
    search.dispatchEvent(new Event('input'));
    record('search');
  }

  // Parses the file that a button would download, and checks that none of its text is clipped.
  function inspectSavedSvg(markup) {
    const svg = document.body.appendChild(new DOMParser().parseFromString(markup, 'image/svg+xml').documentElement);
    const title = svg.querySelector('title').textContent;
    const bounds = svg.getBoundingClientRect();
    if (svg.querySelector('parsererror, marquee, script')) seen.push('fault malformed SVG: ' + title);
    for (const text of svg.querySelectorAll('text')) {
      const box = text.getBoundingClientRect();
      if (box.width > 0 && (box.left < bounds.left || box.right > bounds.right || box.top < bounds.top || box.bottom > bounds.bottom)) seen.push(`fault clipped: ${text.textContent} in ${title}`);
      seen.push(`saved ${title}: ${text.textContent}`);
    }
    svg.remove();
  }

  async function saveFigures() {
    const buttons = [...document.querySelectorAll('.save > :first-child')].filter((button) => button.offsetParent);
    const blobs = [];
    const download = downloadBlob;
    downloadBlob = (blob) => blobs.push(blob);
    buttons.forEach((button) => button.click());
    if (blobs.length !== buttons.length) seen.push('fault a figure was not saved');
    for (const blob of blobs) inspectSavedSvg(await blob.text());
    downloadBlob = download;
    // The browser itself saves the first figure that has this title.
    const { parentElement } = buttons.find((button) => getTitle(button) === 'Scores') ?? {};
    for (const button of parentElement?.children ?? []) await button.onclick();
  }

  try {
    operateMenus();
    await saveFigures();
    document.querySelectorAll('.grid').forEach((grid) => { grid.hidden = false; });
    document.querySelectorAll('.chart').forEach((figure) => figure.querySelector('.plot, table') || seen.push('fault not drawn: ' + getTitle(figure)));
    document.querySelectorAll('.plot').forEach(inspectPlot);
    document.querySelectorAll('.paged table').forEach(inspectTable);
    // A tooltip appears only after the next turn of the event loop.
    await waitForEventLoop();
    document.querySelectorAll('.plot > div:nth-child(2)').forEach((tip) => seen.push('tooltip ' + tip.textContent));
    document.querySelectorAll('.plot text').forEach((label) => seen.push('label ' + label.textContent));
    document.querySelectorAll('main marquee').forEach(() => seen.push('fault a name became an element'));
    performance.getEntriesByType('resource').forEach((request) => seen.push('fault requested ' + request.name));

    const tree = clusterByWard([[0, 0], [9, 1], [1, 0.5], [4, 4], [8, 3]]);
    seen.push(`ward ${tree.leaves} ${[tree, ...tree.children].map((node) => node.height.toFixed(4))}`);
    seen.push('box ' + computeBox([7, 1, 2, 4, 30, 3]));
    const corners = [[1, 2], [3, 1], [4, 5], [8, 6], [2, 2]];
    seen.push('ellipses ' + ELLIPSE_KINDS.slice(1).map((kind) => traceEllipse(corners, kind)[12].map((value) => value.toFixed(4))));
  } catch (error) {
    seen.push('fault ' + error.stack);
  }
  console.log(`SEEN ${[...new Set(seen)].map(encodeURIComponent).join(' ')} END`);
})();
