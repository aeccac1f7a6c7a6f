// Shows a SearchTable. Only one page of rows is in the document, however many there are.
'use strict';

const PAGE_SIZE = 15;

// The orders that clicks on a header cycle through. A `getKey` sorts numbers in ascending order of its result.
const TEXT_ORDERS = [{ mark: '▲', sign: 1 }, { mark: '▼', sign: -1 }];
const NUMBER_ORDERS = [{ mark: '▲', getKey: (value) => value }, { mark: '▼', getKey: (value) => -value }];
const SHEET_ORDERS = [{ mark: '±▼', getKey: (value) => -Math.abs(value) }, NUMBER_ORDERS[1], NUMBER_ORDERS[0]];

// Returns `rows` sorted by `column`, with missing numbers last.
function sortRows(rows, column, order) {
  if (column.categories) return rows.slice().sort((a, b) => order.sign * compareText(column.categories[a], column.categories[b]));
  const keys = Float64Array.from(column.values, (value) => (Number.isNaN(value) ? Number.MAX_VALUE : order.getKey(value)));
  return rows.slice().sort((a, b) => keys[a] - keys[b]);
}

function listTableColumns(spec, sheet) {
  return [...spec.columns.map((column) => ({
    ...column, orders: column.categories ? TEXT_ORDERS : NUMBER_ORDERS,
    format: (row) => column.categories?.[row] ?? (Number.isInteger(column.values[row]) ? String(column.values[row]) : formatNumber(column.values[row], 3)),
  })), ...(sheet?.columns ?? []).map(({ name, values }) => ({
    name, values, orders: SHEET_ORDERS, format: (row) => (Number.isNaN(values[row]) ? '–' : values[row].toFixed(Math.max(0, Math.min(100, sheet.decimals)))),
  }))];
}

function showTable(parent, spec) {
  const allRows = Array.from({ length: spec.rowCount }, (_, row) => row);
  const textColumns = spec.columns.filter((column) => column.categories);
  const searchKeys = allRows.map((row) => textColumns.map((column) => column.categories[row]).join('\n').toLowerCase());
  const controls = new Controls(parent);
  const search = addElement(addElement(controls.element, 'label', { textContent: 'Search ' }), 'input', { type: 'search', placeholder: 'a, b, c' });
  controls.add('sheet', 'Show', spec.sheets);
  const table = addElement(addElement(parent, 'div', { className: 'paged' }), 'table');
  const pager = addElement(parent, 'div', { className: 'controls' });
  const previous = addElement(pager, 'button', { textContent: 'Previous', onclick: () => drawPage(start - PAGE_SIZE) });
  const status = addElement(pager, 'output');
  const next = addElement(pager, 'button', { textContent: 'Next', onclick: () => drawPage(start + PAGE_SIZE) });
  let sorting = spec.sheets.length > 0 ? { columnIndex: spec.columns.length, clickCount: 0 } : {};
  let columns, sortedRows, matchingRows, start;

  const getOrder = (column) => column.orders[sorting.clickCount % column.orders.length];

  function applySorting() {
    columns = listTableColumns(spec, controls.getChoices().sheet);
    const column = columns[sorting.columnIndex];
    sortedRows = column ? sortRows(allRows, column, getOrder(column)) : allRows;
    applySearch();
  }

  function applySearch() {
    const terms = search.value.toLowerCase().split(',').map((term) => term.trim()).filter(Boolean);
    matchingRows = terms.length === 0 ? sortedRows : sortedRows.filter((row) => terms.some((term) => searchKeys[row].includes(term)));
    drawPage(0);
  }

  function drawPage(newStart) {
    start = newStart;
    table.replaceChildren();
    const header = table.createTHead().insertRow();
    columns.forEach((column, columnIndex) => {
      const isSorted = columnIndex === sorting.columnIndex;
      addElement(addElement(header, 'th', { className: column.categories ? 'words' : '' }), 'button', {
        textContent: column.name + (isSorted ? ' ' + getOrder(column).mark : ''),
        onclick() {
          sorting = { columnIndex, clickCount: isSorted ? sorting.clickCount + 1 : 0 };
          applySorting();
          table.querySelectorAll('th button')[columnIndex].focus();
        },
      });
    });
    const body = table.createTBody();
    const pageRows = matchingRows.slice(start, start + PAGE_SIZE);
    for (const row of pageRows) {
      const line = body.insertRow();
      columns.forEach((column) => addElement(line, 'td', { className: column.categories ? 'words' : '', textContent: column.format(row) }));
    }
    status.textContent = pageRows.length === 0 ? 'No row matches.'
      : `${formatCount(start + 1)} to ${formatCount(start + pageRows.length)} of ${formatCount(matchingRows.length)}`;
    previous.disabled = start === 0;
    next.disabled = start + PAGE_SIZE >= matchingRows.length;
  }

  search.addEventListener('input', applySearch);
  controls.onChange(applySorting);
  applySorting();
}
