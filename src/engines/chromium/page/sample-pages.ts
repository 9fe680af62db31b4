const ROW = '<tr><td><a href=/a/1>A 1</a><td>Bb cc<td>1.00';

const SAMPLES = {
  signIn: `<h1>A</h1><form action=/a><label>A <input name=a></label><label>B <input type=password name=b></label>
    <button>C</button></form><p style="font-family:sans-serif">a<b>a</b><code>a</code><a href=/a>Log in</a>`,
  table: `<a href=/logout>Log out</a><form><select><option>a</select></form><table><tr><th>a<th>b<th>c${ROW.repeat(60)}`,
  nothing: '',
};

/** Lays out a typical page, which loads the fonts and styles that the first real one needs. */
export function show(sample: keyof typeof SAMPLES): void {
  document.body.innerHTML = SAMPLES[sample];
  document.body.getBoundingClientRect();
}
