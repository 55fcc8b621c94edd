// <hasse-diagram data-covers='[["a", "b"]]'> draws a above b.

const LONGEST_LABEL = 40;

function shape(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  Object.entries(attributes).forEach(([key, value]) => element.setAttribute(key, value));
  element.append(...children);
  return element;
}

function layOut(covers) {
  const graph = new dagre.graphlib.Graph().setDefaultEdgeLabel(() => ({}));
  graph.setGraph({ nodesep: 14, edgesep: 6, ranksep: 34, marginx: 2, marginy: 2 });
  const ruler = document.createElement("canvas").getContext("2d");
  ruler.font = "13px system-ui, sans-serif";
  // Nodes are keyed by number, since a label may be "constructor" or the like.
  const ids = new Map([...new Set(covers.flat())].map((name, id) => [name, id]));
  for (const [name, id] of ids) {
    const text = name.length > LONGEST_LABEL ? `${name.slice(0, 20)}…${name.slice(21 - LONGEST_LABEL)}` : name;
    graph.setNode(id, { name, text, width: ruler.measureText(text).width + 20, height: 26 });
  }
  covers.forEach(([above, below]) => graph.setEdge(ids.get(above), ids.get(below)));
  dagre.layout(graph);
  return graph;
}

function draw(graph) {
  const lines = graph.edges().map((edge) => {
    const points = graph.edge(edge).points.map(({ x, y }) => `${x},${y}`);
    return shape("polyline", { points: points.join(" ") });
  });
  const nodes = graph.nodes().map((id) => {
    const { name, text, x, y, width, height } = graph.node(id);
    const box = shape("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 13 });
    return shape("g", {}, shape("title", {}, name), box, shape("text", { x, y }, text));
  });
  const { width, height } = graph.graph();
  // A wide diagram shrinks to fit, but no further than stays legible.
  const style = `width: ${width}px; max-width: max(100%, ${0.6 * width}px)`;
  return shape("svg", { viewBox: `0 0 ${width} ${height}`, style }, ...lines, ...nodes);
}

customElements.define("hasse-diagram", class extends HTMLElement {
  connectedCallback() {
    this.replaceChildren(draw(layOut(JSON.parse(this.dataset.covers))));
  }
});
