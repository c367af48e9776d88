'use strict';
// Text from the result only ever reaches the page through textContent.

const byId = (id) => document.getElementById(id);

function element(tag, text = '', className = '') {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function setUpTheme() {
  const root = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)');
  const other = () => ((root.dataset.theme ? root.dataset.theme === 'dark' : system.matches) ? 'light' : 'dark');
  const label = () => { byId('theme').textContent = other() === 'dark' ? 'Dark theme' : 'Light theme'; };
  byId('theme').addEventListener('click', () => { root.dataset.theme = other(); label(); });
  system.addEventListener('change', label);
  label();
}

const PAINT = ['fill', 'fill-opacity', 'stroke', 'stroke-opacity', 'stroke-width', 'stroke-dasharray',
  'stroke-linecap', 'stroke-linejoin', 'paint-order'];

// standalone returns a chart as a file that needs no style sheet.
function standalone(chart) {
  const copy = chart.cloneNode(true);
  const marks = copy.querySelectorAll('path, text');
  chart.querySelectorAll('path, text').forEach((mark, i) => {
    const style = getComputedStyle(mark);
    for (const name of PAINT) marks[i].setAttribute(name, style.getPropertyValue(name));
  });
  for (const cursor of copy.querySelectorAll('.cursor')) cursor.remove();
  const { width, height } = chart.viewBox.baseVal;
  const font = getComputedStyle(chart);
  copy.prepend(svgElement('rect', { width, height, fill: getComputedStyle(document.body).backgroundColor }));
  for (const [name, value] of Object.entries({ width, height, 'font-family': font.fontFamily, 'font-size': font.fontSize })) {
    copy.setAttribute(name, value);
  }
  return new XMLSerializer().serializeToString(copy);
}

function svgElement(tag, attributes) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function save(chart) {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([standalone(chart)], { type: 'image/svg+xml' }));
  link.download = `${chart.getAttribute('aria-label').toLowerCase().replace('ε', 'eps').replace(/[^a-z0-9.]+/g, '-')}.svg`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}

setUpTheme();
document.addEventListener('click', (event) => {
  const button = event.target.closest('.save');
  if (button) save(button.closest('figure').querySelector('.chart'));
});
