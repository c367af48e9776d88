
// The audit's map of two inputs, which names the row under the pointer and marks the chosen one.

// REACH is how near a dot the pointer must be, in the chart's pixels.
const REACH = 12;

class RowMap {
  constructor(figure, rows, describe, choose) {
    this.rows = rows;
    this.describe = describe;
    this.charts = [...figure.querySelectorAll('.chart')].map((svg) => ({ svg, place: RowMap.placer(svg) }));
    for (const chart of this.charts) {
      chart.svg.addEventListener('pointermove', (event) => this.point(this.rowAt(chart, event)));
      chart.svg.addEventListener('pointerleave', () => this.point(undefined));
      chart.svg.addEventListener('click', (event) => {
        const row = this.rowAt(chart, event);
        if (row) choose(row);
      });
    }
  }

  // placer returns the function from a row to its pixel in a chart.
  static placer(svg) {
    const [left, right, bottom, top] = svg.dataset.frame.split(' ').map(Number);
    const [x0, x1, y0, y1] = svg.dataset.range.split(' ').map(Number);
    return ({ at: [x, y] }) => [left + (right - left) * (x - x0) / (x1 - x0), bottom + (top - bottom) * (y - y0) / (y1 - y0)];
  }

  rowAt({ svg, place }, event) {
    const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse());
    let [nearest, least] = [undefined, REACH];
    for (const row of this.rows) {
      const [x, y] = place(row);
      const gap = Math.hypot(x - pointer.x, y - pointer.y);
      if (gap < least) [nearest, least] = [row, gap];
    }
    return nearest;
  }

  point(row) {
    this.mark('pointed', row === this.chosen ? undefined : row);
    for (const { svg } of this.charts) svg.style.cursor = row ? 'pointer' : '';
    byId('map-row').textContent = this.describe(row ?? this.chosen);
  }

  choose(row) {
    this.chosen = row;
    this.mark('chosen', row);
    this.point(undefined);
  }

  mark(name, row) {
    for (const { svg, place } of this.charts) {
      svg.querySelector(`.${name}`)?.remove();
      if (!row) continue;
      const [x, y] = place(row);
      const side = x > 0.7 * svg.viewBox.baseVal.width ? -1 : 1;
      const label = svgElement('text', { x: x + 12 * side, y: y + 4, class: 'haloed', 'text-anchor': side > 0 ? 'start' : 'end' });
      label.textContent = `row ${row.row}`;
      svg.appendChild(svgElement('g', { class: `cursor ${name}` })).append(svgElement('circle', { cx: x, cy: y, r: 8, class: 'stroke' }), label);
    }
  }
}
