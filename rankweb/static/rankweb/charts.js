// <plotly-chart data-figure="..."> draws a figure in the site's style once it scrolls into view.

const axis = { automargin: true, gridcolor: "#e8ecef", zerolinecolor: "#c5ced6", title: { standoff: 10 } };
const template = {
  data: { heatmap: [{ colorscale: "Viridis", colorbar: { thickness: 12, outlinewidth: 0 } }] },
  layout: {
    // Okabe and Ito's colours, which colour-blind readers can tell apart.
    colorway: ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#000000", "#999999"],
    font: { family: "system-ui, sans-serif", size: 13, color: "#1f2933" },
    margin: { t: 16, r: 16, b: 40, l: 48 },
    height: 360,
    hovermode: "closest",
    legend: { orientation: "h", yanchor: "bottom", y: 1.02, x: 0 },
    xaxis: axis,
    yaxis: axis,
  },
};

let library;

// Plotly is several megabytes, so pages without a chart never fetch it.
function loadPlotly() {
  library ??= new Promise((resolve) => {
    const src = new URL("../plotly/plotly.min.js", import.meta.url);
    document.head.append(Object.assign(document.createElement("script"), { src, onload: resolve }));
  });
  return library;
}

const watcher = new IntersectionObserver((entries) => {
  entries.filter((entry) => entry.isIntersecting).forEach(({ target }) => {
    watcher.unobserve(target);
    target.draw();
  });
}, { rootMargin: "4000px" });

customElements.define("plotly-chart", class extends HTMLElement {
  connectedCallback() {
    watcher.observe(this);
  }

  disconnectedCallback() {
    watcher.unobserve(this);
    if (this.plot) Plotly.purge(this.plot);
  }

  async draw() {
    await loadPlotly();
    if (!this.isConnected) return;
    const { data, layout } = JSON.parse(this.dataset.figure);
    this.plot = this.appendChild(document.createElement("div"));
    const modeBarButtons = [["zoom2d", "pan2d", "resetScale2d"]];
    const config = { responsive: true, displaylogo: false, modeBarButtons };
    await Plotly.newPlot(this.plot, data, { template, ...layout }, config);
    this.plot.on("plotly_click", ({ points: [{ customdata: link }] }) => {
      if (layout.meta?.links && link) location.assign(link);
    });
  }

  save(format) {
    const { clientWidth: width, clientHeight: height } = this.plot;
    const scale = format === "png" ? 2 : 1;
    Plotly.downloadImage(this.plot, { format, width, height, scale, filename: this.dataset.name });
  }
});

document.addEventListener("click", ({ target }) => {
  const format = target.dataset?.saveChart;
  if (format) target.closest(".panel").querySelector("plotly-chart").save(format);
});
