
// The audit's slider, table of rows and chosen row.

const PAGE_SIZE = 18;
const MOST_COLUMNS = 7; // that fit beside the chosen row

const STATUS_WORDS = {
  exact: 'known exactly', bracket: 'bracketed', no_witness: 'no witness was found',
  no_boundary: 'there is no boundary', tie: 'a tie: no class is proved', not_run: 'time ran out',
  undefined: 'the model is undefined here or within rounding: no class is proved',
};

const kindBadge = (kind) => element('span', kind, `kind ${kind}`);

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
    this.sort = { column: { key: (r) => r.rank }, sign: 1 };
    this.body = byId('rows').tBodies[0];
    this.makeHeader();
    this.filters = new Filters(data, (event) => this.search(event));
    if (byId('map')) this.map = new RowMap(byId('map'), data.rows, (row) => this.summary(row), (row) => this.reveal(row));
    this.listen();
    showRadius(data, this.eps);
    this.choose(data.rows[0]);
    this.filter();
  }

  className(index) { return index < 0 ? 'none' : this.data.classes[index] ?? ''; }

  // way names what happens at the boundary.
  get way() { return this.data.regressor ? 'Goes' : 'Flips to'; }

  makeColumns() {
    const named = (key) => ({ text: (r) => this.className(r[key]), key: (r) => r[key] ?? this.data.classes.length });
    const state = (r) => outcome(r, this.eps);
    const columns = [
      { name: 'Row', text: (r) => String(r.row), key: (r) => r.row },
      { name: 'ID', style: 'id', text: (r) => r.id ?? '' },
      { name: 'Label', ...named('truth') },
      { name: 'Predicted', ...(this.data.regressor ? { style: 'number', text: (r) => this.prediction(r), key: (r) => r.value ?? 0 } : named('class')) },
      { name: this.way, style: 'optional', ...named('nearest') },
      { name: 'Distance', kind: 'proved', style: 'number', text: (r) => r.distance, key: (r) => (r.status === 'tie' ? 0 : r.upper ?? Number.MAX_VALUE) },
      { name: 'Condition', kind: 'proved', style: 'number optional', text: (r) => r.condition ?? '', key: (r) => r.kappa ?? 0 },
      { name: 'At ε', text: state, state },
    ];
    const filled = columns.filter((c) => this.data.rows.some((r) => c.text(r) !== ''));
    return filled.filter((c) => filled.length <= MOST_COLUMNS || c.name !== 'Condition'); // the chosen row still shows it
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
    addEventListener('beforeprint', () => byId('why').querySelector('details')?.setAttribute('open', ''));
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

  // search applies the filters, and opens the row that was asked for by name.
  search(event) {
    this.filter();
    const named = event.target === byId('search') ? this.filters.named() : undefined;
    const row = named ?? (this.listed.includes(this.chosen) ? undefined : this.listed[0]);
    if (row) this.reveal(row);
  }

  // filter lists the rows that pass the filters, in the chosen order.
  filter() {
    this.listed = this.filters.apply(this.eps);
    byId('filtered').textContent = this.filters.describe(this.eps);
    const { column, sign } = this.sort;
    const compare = column.key ? (a, b) => column.key(a) - column.key(b) : (a, b) => byName(column.text(a), column.text(b));
    this.listed.sort((a, b) => sign * compare(a, b) || a.rank - b.rank);
    for (const c of this.columns) c.header.ariaSort = c === column ? (sign > 0 ? 'ascending' : 'descending') : null;
    this.columns.at(-1).header.firstChild.textContent = `At ε = ${shortNumber(this.eps)}`;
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
        if (column.style !== 'number') cell.title = cell.textContent; // in case it is cut short
        if (column.state) cell.dataset.state = column.state(row);
      }
      return line;
    }));
    const total = this.listed.length;
    byId('shown').textContent = total ? `${first + 1} to ${first + rows.length} of ${total}` : 'No row matches.';
    byId('previous').disabled = first === 0;
    byId('next').disabled = first + PAGE_SIZE >= total;
  }

  // reveal chooses a row, and turns to its page if it is listed.
  reveal(row) {
    this.choose(row);
    const place = this.listed.indexOf(row);
    this.show(place < 0 ? this.first : place - place % PAGE_SIZE);
  }

  moveTo(place) {
    this.reveal(this.listed[place]);
    this.body.rows[place % PAGE_SIZE].focus();
  }

  title(row) { return `Row ${row.row}${row.id ? `: ${row.id}` : ''}`; }

  prediction(row) {
    if (this.data.regressor) return row.output ?? '';
    const label = row.truth === undefined || row.truth === row.class ? '' : `, but labelled ${this.className(row.truth)}`;
    return this.className(row.class) + label;
  }

  summary(row) { return `${this.title(row)}. Predicted ${this.prediction(row)}. Distance ${row.distance}.`; }

  choose(row) {
    this.chosen = row;
    this.map?.choose(row);
    byId('detail-title').textContent = this.title(row);
    const why = byId(`why-${row.row}`);
    const moves = (why?.content.querySelector('.moves') ? [] : row.moved ?? []).map((j, k) => `${this.data.features[j]} ${row.by?.[k] ?? ''}`.trim()).join(', ');
    const lines = [
      ['Predicted', this.prediction(row)], [this.way, this.className(row.nearest)],
      ...(this.data.by ?? []).map((column, k) => [column, row.groups?.[k]]),
      ['Distance', row.distance, 'proved'], ['Condition', row.condition, 'proved'], ['Status', STATUS_WORDS[row.status]],
      ['Moves most', moves && `${moves}. Other features may have to move too.`],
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
