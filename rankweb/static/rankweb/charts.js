// <plotly-chart data-figure="..."> draws a figure once it scrolls into view.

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
    await Plotly.newPlot(this.plot, data, layout, config);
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
