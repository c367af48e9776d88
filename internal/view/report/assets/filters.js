
// The filters above the audit's table of rows.

// outcome is the rule by which the summary counts rows.
function outcome(row, eps) {
  if (row.truth !== undefined && row.truth !== row.class) return 'misclassified';
  if (row.upper !== null && row.upper <= eps) return 'attacked';
  return row.lower > eps ? 'proved' : 'undecided';
}

// OUTCOMES gives, for each choice of the filter, the outcomes that pass it.
const OUTCOMES = {
  proved: ['proved'], 'not proved': ['undecided', 'attacked', 'misclassified'], undecided: ['undecided'],
  attacked: ['attacked', 'misclassified'], misclassified: ['misclassified'],
};

const shortNumber = (x) => Number(x.toPrecision(6));
const byName = new Intl.Collator('en', { numeric: true }).compare;

class Filters {
  constructor(data, changed) {
    this.data = data;
    this.menus = [];
    if (data.labelled) this.addMenu('label-filter', 'label', data.classes, (r) => data.classes[r.truth]);
    if (data.regressor) this.addMenu('class-filter', 'direction', data.classes.slice(1), (r) => data.classes[r.nearest]);
    else this.addMenu('class-filter', 'predicted class', data.classes, (r) => data.classes[r.class]);
    data.by?.forEach((column, k) => {
      const value = (r) => r.groups?.[k];
      this.addMenu(`group-filter-${k}`, column, [...new Set(data.rows.map(value))].sort(byName), value);
    });
    byId('filters').addEventListener('input', changed, true);
  }

  addMenu(id, name, values, value) {
    const select = Object.assign(element('select'), { id, ariaLabel: name });
    select.append(new Option(`Any ${name}`, ''), ...values.map((text, i) => new Option(`${name}: ${text}`, i)));
    byId('state-filter').before(select);
    this.menus.push({ name, value, wanted: () => values[select.value] });
  }

  get query() { return byId('search').value.trim().toLowerCase(); }

  // named returns the row whose number or ID is what was typed.
  named() {
    const { query } = this;
    return this.data.rows.find((r) => String(r.row) === query) ?? this.data.rows.find((r) => r.id?.toLowerCase() === query);
  }

  apply(eps) {
    const { query, data } = this;
    const has = (text) => text?.toLowerCase().includes(query);
    const features = new Set(Object.keys(data.features).filter((j) => has(data.features[j])).map(Number));
    const found = (r) => query === '' || String(r.row) === query || has(r.id) || r.moved?.some((j) => features.has(j)) ||
      [r.class, r.truth, r.nearest].some((c) => has(data.classes[c]));
    const menus = this.menus.map((m) => [m.value, m.wanted()]).filter(([, wanted]) => wanted !== undefined);
    const outcomes = OUTCOMES[byId('state-filter').value];
    return data.rows.filter((r) => menus.every(([value, wanted]) => value(r) === wanted) && (outcomes?.includes(outcome(r, eps)) ?? true) && found(r));
  }

  // describe puts the filters into words, which stay when the page is printed.
  describe(eps) {
    const parts = this.menus.filter((m) => m.wanted() !== undefined).map((m) => `${m.name} is ${m.wanted()}`);
    const state = byId('state-filter').value;
    if (state) parts.push(state === 'misclassified' ? state : `${state} at ε = ${shortNumber(eps)}`);
    if (this.query) parts.push(`matching “${byId('search').value.trim()}”`);
    return parts.length ? `Only these rows: ${parts.join('; ')}.` : '';
  }
}
