
// The audit's slider, table of rows and chosen row.

const PAGE_SIZE = 18;

const STATUS_WORDS = {
  exact: 'known exactly', bracket: 'bracketed', no_witness: 'no witness was found',
  no_boundary: 'there is no boundary', tie: 'a tie: no class is proved', not_run: 'time ran out',
};

function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

const kindBadge = (kind) => element('span', kind, `kind ${kind}`);

// outcome is the rule by which the summary counts rows.
function outcome(row, eps) {
  if (row.truth !== undefined && row.truth !== row.class) return 'misclassified';
  if (row.upper !== null && row.upper <= eps) return 'attacked';
  return row.lower > eps ? 'proved' : 'undecided';
}

// showRadius counts the rows at eps, and marks that on the accuracy chart.
function showRadius(data, eps) {
  const n = { proved: 0, attacked: 0, misclassified: 0, undecided: 0 };
  for (const row of data.rows) n[outcome(row, eps)]++;
  const attacked = n.attacked + n.misclassified;
  const share = (count) => `${(Math.floor(1000 * count / data.total) / 10).toFixed(1)}%`;
  byId('n-proved').textContent = `${n.proved} (${share(n.proved)})`;
  byId('n-undecided').textContent = data.total - n.proved - attacked;
  byId('n-attacked').textContent = attacked;
  for (const chart of byId('eps').closest('figure').querySelectorAll('.chart')) {
    const [left, right, bottom, top] = chart.dataset.frame.split(' ').map(Number);
    const x = left + (right - left) * eps / Number(chart.dataset.range.split(' ')[1]);
    const dot = (count, ink) => svgElement('circle', { cx: x, cy: bottom + (top - bottom) * count / data.total, r: 4, class: `fill ${ink}` });
    const cursor = svgElement('g', { class: 'cursor' });
    cursor.append(svgElement('path', { d: `M${x} ${bottom}V${top}`, class: 'stroke guide' }),
      dot(data.total - attacked, 'attacked'), dot(n.proved, 'proved'));
    chart.querySelector('.cursor')?.remove();
    if (x <= right) chart.append(cursor);
  }
}

class Explorer {
  constructor(data) {
    this.data = data;
    this.eps = byId('eps').valueAsNumber;
    data.rows.forEach((row, rank) => { row.rank = rank; });
    this.columns = this.makeColumns();
    this.sort = { column: this.columns.find((c) => c.name === 'Distance'), sign: 1 };
    this.body = byId('rows').tBodies[0];
    this.makeHeader();
    data.classes.forEach((name, i) => byId('class-filter').append(new Option(name, i)));
    this.listen();
    showRadius(data, this.eps);
    this.choose(data.rows[0]);
    this.filter();
  }

  className(index) { return this.data.classes[index] ?? ''; }

  makeColumns() {
    const named = (key) => ({ text: (r) => this.className(r[key]), key: (r) => r[key] ?? this.data.classes.length });
    const state = (r) => outcome(r, this.eps);
    const columns = [
      { name: 'Row', text: (r) => String(r.row), key: (r) => r.row },
      { name: 'ID', style: 'optional', text: (r) => r.id ?? '' },
      { name: 'Class', ...named('class') },
      { name: 'Flips to', ...named('nearest') },
      { name: 'Distance', kind: 'proved', style: 'number', text: (r) => r.distance, key: (r) => r.rank },
      { name: 'Condition', kind: 'proved', style: 'number optional', text: (r) => r.condition ?? '', key: (r) => r.kappa ?? 0 },
      { name: 'At ε', text: state, state },
    ];
    return columns.filter((c) => this.data.rows.some((r) => c.text(r) !== ''));
  }

  makeHeader() {
    for (const column of this.columns) {
      const button = Object.assign(element('button', column.name), { type: 'button' });
      button.addEventListener('click', () => {
        this.sort = { column, sign: this.sort.column === column ? -this.sort.sign : 1 };
        this.filter();
      });
      column.header = Object.assign(element('th', '', column.style), { scope: 'col' });
      column.header.append(button, column.kind ? kindBadge(column.kind) : '');
      byId('rows').tHead.rows[0].append(column.header);
    }
  }

  listen() {
    for (const id of ['search', 'class-filter', 'state-filter']) byId(id).addEventListener('input', () => this.filter());
    for (const [id, twin] of [['eps', 'eps-slider'], ['eps-slider', 'eps']]) {
      byId(id).addEventListener('input', () => {
        if (!(byId(id).valueAsNumber >= 0)) return;
        byId(twin).value = this.eps = byId(id).valueAsNumber;
        showRadius(this.data, this.eps);
        this.filter();
      });
    }
    byId('previous').addEventListener('click', () => this.show(this.first - PAGE_SIZE));
    byId('next').addEventListener('click', () => this.show(this.first + PAGE_SIZE));
    const place = (event) => this.first + event.target.closest('tr').sectionRowIndex;
    this.body.addEventListener('click', (event) => {
      this.moveTo(place(event));
      byId('detail-title').scrollIntoView({ block: 'nearest' });
    });
    this.body.addEventListener('keydown', (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE_SIZE, PageUp: -PAGE_SIZE, Home: -Infinity, End: Infinity, Enter: 0, ' ': 0 }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      this.moveTo(Math.min(Math.max(place(event) + step, 0), this.listed.length - 1));
    });
  }

  // filter lists the rows that pass the filters, in the chosen order.
  filter() {
    const query = byId('search').value.trim().toLowerCase();
    const [wantClass, wantState] = [byId('class-filter').value, byId('state-filter').value];
    const found = (r) => String(r.row) === query ||
      [r.id, this.className(r.class), this.className(r.nearest), r.feature].some((text) => text?.toLowerCase().includes(query));
    const inState = (state) => state === wantState || (wantState === 'attacked' && state === 'misclassified');
    this.listed = this.data.rows.filter((r) => (wantClass === '' || r.class === Number(wantClass)) &&
      (wantState === '' || inState(outcome(r, this.eps))) && (query === '' || found(r)));

    const { column, sign } = this.sort;
    const collator = column.key ? null : new Intl.Collator('en', { numeric: true });
    const compare = column.key ? (a, b) => column.key(a) - column.key(b) : (a, b) => collator.compare(column.text(a), column.text(b));
    this.listed.sort((a, b) => sign * compare(a, b) || a.rank - b.rank);
    for (const c of this.columns) c.header.ariaSort = c === column ? (sign > 0 ? 'ascending' : 'descending') : null;
    this.columns.at(-1).header.firstChild.textContent = `At ε = ${Number(this.eps.toPrecision(6))}`;
    this.show(0);
  }

  // show fills the table from that place in the list on.
  show(first) {
    this.first = first;
    const rows = this.listed.slice(first, first + PAGE_SIZE);
    const focus = rows.includes(this.chosen) ? this.chosen : rows[0];
    this.body.replaceChildren(...rows.map((row) => {
      const line = Object.assign(element('tr'), { tabIndex: row === focus ? 0 : -1, ariaCurrent: row === this.chosen ? 'true' : null });
      for (const column of this.columns) {
        const cell = line.appendChild(element('td', column.text(row), column.style));
        if (column.state) cell.dataset.state = column.state(row);
      }
      return line;
    }));
    const total = this.listed.length;
    byId('shown').textContent = total ? `${first + 1} to ${first + rows.length} of ${total}` : 'No row matches.';
    byId('previous').disabled = first === 0;
    byId('next').disabled = first + PAGE_SIZE >= total;
  }

  moveTo(place) {
    this.choose(this.listed[place]);
    this.show(place - place % PAGE_SIZE);
    this.body.rows[place % PAGE_SIZE].focus();
  }

  choose(row) {
    this.chosen = row;
    byId('detail-title').textContent = `Row ${row.row}${row.id ? `: ${row.id}` : ''}`;
    const label = row.truth === undefined || row.truth === row.class ? '' : `, but labelled ${this.className(row.truth)}`;
    const why = byId(`why-${row.row}`);
    const lines = [
      ['Class', this.className(row.class) + label], ['Flips to', this.className(row.nearest)],
      ['Distance', row.distance, 'proved'], ['Condition', row.condition, 'proved'],
      ['Status', STATUS_WORDS[row.status]], ['Moves most', !why && row.feature && `${row.feature} ${row.by}`],
    ];
    byId('detail-numbers').replaceChildren(...lines.filter(([, text]) => text).flatMap(([name, text, kind]) => {
      const value = element('dd', text);
      if (kind) value.append(kindBadge(kind));
      return [element('dt', name), value];
    }));
    byId('why').replaceChildren(why ? why.content.cloneNode(true) : '');
    byId('absent').hidden = why !== null;
  }
}

if (byId('row-data')) new Explorer(JSON.parse(byId('row-data').textContent));
