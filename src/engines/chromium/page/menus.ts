/** A `select` opens a window of its own, which no picture of the page shows. This has the page draw the list instead. */
export function drawMenusInPage(): void {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync('select:not([multiple], [size]), ::picker(select) { appearance: base-select !important }');
  document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
}
