// htmx needs none of these here. The Content-Security-Policy would refuse its styles, which site.css replaces.
Object.assign(htmx.config, { includeIndicatorStyles: false, allowEval: false, allowScriptTags: false });

// Typing in a <select> picks an option. The theme would also take "c" for "create", and leave the form unsaved.
document.addEventListener("keydown", (event) => {
  if (event.target.matches("select") && event.key.length === 1) event.stopPropagation();
});

// The theme hides the sidebar at 1,280 pixels too, which is the width of many laptops.
document.addEventListener("alpine:init", () => {
  const original = window.theme;
  window.theme = (...options) => {
    const state = original(...options);
    state.themeBindings["x-resize.window"] = function () {
      this.sidebarOpen = innerWidth >= 1280 && localStorage.getItem("sidebarOpen") !== "0";
    };
    return state;
  };
});
