"use strict";
// Making and finding elements. Text goes in as text only, since a name can hold any character.
/* exported byId, createSvg, createHtml, readData, onWidthChange */

function byId(name) {
  return document.getElementById(name);
}

function createElement(namespace, tag, attributes, parent) {
  const element = document.createElementNS(namespace, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return parent.appendChild(element);
}

function createSvg(tag, attributes, parent) {
  return createElement("http://www.w3.org/2000/svg", tag, attributes, parent);
}

function createHtml(tag, attributes, parent, text = "") {
  const element = createElement("http://www.w3.org/1999/xhtml", tag, attributes, parent);
  element.textContent = text;
  return element;
}

// The width changes with the window's, and also when a scroll bar comes or goes.
function onWidthChange(element, redraw) {
  let width = element.clientWidth;
  function check() {
    if (element.clientWidth === width) return;
    width = element.clientWidth;
    redraw();
  }
  // Drawing may change the element's height, which an observer must not do at once.
  new ResizeObserver(() => requestAnimationFrame(check)).observe(element);
}

// The JSON that the program wrote into the element with that id.
function readData(name) {
  return JSON.parse(byId(name).textContent);
}
