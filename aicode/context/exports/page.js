"use strict";
// Names only ever reach the page as textContent.
const PAGE = 100;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const nodes = data.nodes.map(([kind, name, group, details], index) => (
  { index, kind, name, details, group: data.groups[group], lower: name.toLowerCase(), incoming: [], outgoing: [] }
));
for (let at = 0; at < data.edges.length; at += 3) {
  const source = nodes[data.edges[at]], target = nodes[data.edges[at + 1]], kind = data.edgeKinds[data.edges[at + 2]];
  source.outgoing.push([target, kind]);
  target.incoming.push([source, kind]);
}
const degree = (node) => node.incoming.length + node.outgoing.length;
const busiest = [...nodes].sort((a, b) => degree(b) - degree(a));
const hidden = new Set();

function element(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text }, properties);
}

function card(node, ...notes) {
  const button = element("button", node.name, { className: "node", onclick: () => { location.hash = node.index; } });
  button.style.setProperty("--colour", data.colours[node.kind]);
  button.append(...notes.map((note) => element("small", note)));
  return button;
}

function appendPage(list, entries, start = 0) {
  list.append(...entries.slice(start, start + PAGE).map(([node, note]) => card(node, `${note} · ${node.group}`)));
  const left = entries.length - start - PAGE;
  if (left > 0) {
    const more = element("button", `${left} more`);
    more.onclick = () => { more.remove(); appendPage(list, entries, start + PAGE); };
    list.append(more);
  }
}

function fill(id, entries) {
  byId(id).replaceChildren();
  appendPage(byId(id), entries);
  byId(id).scrollTop = 0;
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);
  const found = busiest.filter((node) => !hidden.has(node.kind) && words.every((word) => node.lower.includes(word)));
  const isExact = (node) => node.lower === words[0] || node.lower.endsWith(`.${words[0]}`);
  fill("results", [...found.filter(isExact), ...found.filter((node) => !isExact(node))].map((node) => [node, node.kind]));
}

function show() {
  const node = nodes[parseInt(location.hash.slice(1), 10)] ?? busiest[0];
  if (!node) return;
  const details = Object.entries(node.details).map(([key, value]) => `${key}: ${value}`);
  byId("centre").replaceChildren(card(node, `${node.kind} · ${node.group}`, ...details));
  for (const side of ["incoming", "outgoing"]) {
    const entries = node[side].filter(([other, kind]) => !hidden.has(kind) && !hidden.has(other.kind));
    byId(`${side}-count`).textContent = `${entries.length} ${side}`;
    fill(side, entries);
  }
  drawEdges();
}

function drawEdges() {
  const frame = byId("lines").getBoundingClientRect(), centre = byId("centre").getBoundingClientRect();
  const middle = (box) => (box.top + box.bottom) / 2 - frame.top;
  let path = "";
  for (const [side, near, far] of [["incoming", "left", "right"], ["outgoing", "right", "left"]]) {
    const list = byId(side).getBoundingClientRect();
    for (const each of byId(side).querySelectorAll(".node")) {
      const box = each.getBoundingClientRect();
      if (box.bottom < list.top || box.top > list.bottom) continue;
      const from = centre[near] - frame.left, to = box[far] - frame.left, bend = (from + to) / 2;
      path += `M${from} ${middle(centre)}C${bend} ${middle(centre)} ${bend} ${middle(box)} ${to} ${middle(box)}`;
    }
  }
  const shape = document.createElementNS(byId("lines").namespaceURI, "path");
  shape.setAttribute("d", path);
  byId("lines").replaceChildren(shape);
}

for (const kind of [...data.edgeKinds, ...Object.keys(data.colours)]) {
  const box = element("input", "", { type: "checkbox", checked: true, name: kind });
  box.onchange = () => { box.checked ? hidden.delete(kind) : hidden.add(kind); search(); show(); };
  const label = element("label", ` ${kind}`);
  label.prepend(box);
  byId("filters").append(label, " ");
}
document.title = byId("title").textContent = `${data.title}: ${nodes.length} nodes, ${data.edges.length / 3} edges`;
byId("search").oninput = search;
byId("search").onkeydown = (event) => { if (event.key === "Enter") byId("results").firstChild?.click(); };
byId("incoming").onscroll = byId("outgoing").onscroll = window.onresize = drawEdges;
window.onhashchange = show;
window.onkeydown = (event) => {
  if (event.key === "/" && event.target !== byId("search")) { event.preventDefault(); byId("search").select(); }
};
search();
show();
