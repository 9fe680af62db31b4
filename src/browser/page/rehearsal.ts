const SAMPLE = `<h1>A</h1><form><input value=a><input type=password value=a><select><option>a</select><button>a</button>
  </form><table><tr><th>a<td><a href=#>a</a></table><p style="font-family:sans-serif">a<b>a</b><code>a</code>`;

/** Lays out a typical page and takes it away again, which loads the fonts and styles that the first real one needs. */
export function rehearse(): void {
  document.body.innerHTML = SAMPLE;
  document.body.getBoundingClientRect();
  document.body.replaceChildren();
}
