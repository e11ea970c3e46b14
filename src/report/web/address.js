// Keeps what the reader has chosen after the # of the address, so that reloading, links, Back and
// Forward all work. Controls only change the view here, and everything is drawn from the view.
/* exported Address */

class Address {
  // `defaults` has each key of the view, with "" or, for a list, []. `show` draws a view.
  constructor(defaults, show) {
    this.defaults = defaults;
    this.show = show;
    this.view = defaults;
  }

  start() {
    window.addEventListener("hashchange", () => this.read());
    this.read();
  }

  read() {
    const parameters = new URLSearchParams(location.hash.slice(1));
    this.view = {};
    for (const [key, unset] of Object.entries(this.defaults)) {
      if (Array.isArray(unset)) this.view[key] = parameters.getAll(key);
      else this.view[key] = parameters.get(key) ?? unset;
    }
    this.show(this.view);
  }

  // Changes the view as a new step of the history.
  go(changes) {
    this.change(changes, (url) => history.pushState(null, "", url));
  }

  // Changes the view within the latest step.
  amend(changes) {
    this.change(changes, (url) => history.replaceState(null, "", url));
  }

  change(changes, store) {
    const before = this.fragment();
    this.view = { ...this.view, ...changes };
    const fragment = this.fragment();
    try {
      if (fragment !== before) store(fragment);
    } catch {
      // A sandboxed frame may have no history. The view then lasts until it is reloaded.
    }
    this.show(this.view);
  }

  fragment() {
    const parameters = new URLSearchParams();
    for (const [key, value] of Object.entries(this.view)) {
      for (const item of [value].flat()) if (item) parameters.append(key, item);
    }
    return `#${parameters}`;
  }
}
