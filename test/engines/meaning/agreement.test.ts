import { describe, expect, test } from 'vitest';
import { drawnStyles } from '../../../src/engines/readable/html/styles.ts';
import { sheetsIn } from '../../../src/engines/view/sheets.ts';
import { markdown, read } from '../readable/page.ts';
import { usePages } from '../view/support.ts';

const visit = usePages();

interface Case {
  html: string;
  css?: string;
  has?: (string | RegExp)[];
  lacks?: (string | RegExp)[];
}

const paid = (yes: string, no: string) =>
  `<table><tr><th>Item<th>Paid<tr><td>Lamp<td>${yes}<tr><td>Desk<td>${no}</table>`;

const CASES: Record<string, Record<string, Case>> = {
  'struck, inserted and raised text': {
    'by tag': { html: '<p>a <del>50</del><ins>45</ins> b <s>old</s>', has: ['a ~~50~~++45++ b ~~old~~'] },
    'by class': {
      html: '<p><span class=was>80€</span> 70€',
      css: '.was{text-decoration:line-through red}',
      has: ['~~80€~~ 70€'],
    },
    'a tag that is reset': { html: '<p><s>kept</s>', css: 's{text-decoration:none}', has: ['kept'], lacks: ['~'] },
    'a whole row, known by an attribute': {
      html: '<table><tr><th>No<th>Sum<tr data-state=open><td>1<td>5<tr data-state=void><td>2<td>6</table>',
      css: '[data-state=void]{text-decoration:line-through}',
      has: ['| 1 | 5 |', '| ~~2~~ | ~~6~~ |'],
    },
    'one column': {
      html: '<table><tr><th>Was<th>Now<tr><td>8<td>7</table>',
      css: 'td:first-child{text-decoration:line-through}',
      has: ['| ~~8~~ | 7 |'],
    },
    'items of a list': {
      html: '<ul><li class=done>Milk<li>Tea</ul>',
      css: '.done{text-decoration:line-through}',
      has: ['- ~~Milk~~\n- Tea'],
    },
    'inside a link': { html: '<a href=/p>Lamp <del>80</del> 70</a>', has: ['[Lamp ~~80~~ 70]('] },
    'a tag left open': { html: '<p><s>one<p>two</s> three', has: ['~~one~~', '~~two~~ three'] },
    'cents and powers': {
      html: '<p>$19<sup>99</sup>, 10<sup>3</sup>5, 101<sub>2</sub>',
      has: ['$19^99^, 10^3^5, 101_(2)'],
    },
    'what joins nothing': { html: '<p>1<sup>st</sup> H<sub>2</sub>O A<sup>®</sup>', has: ['1st H2O A®'] },
    'cents that a style moves': {
      html: '<p>$19<span class=a>99</span> $5<span class=b>49</span> $7<span class=c>25</span> 10<mark>42</mark>',
      css: '.a{position:relative;top:-.5em}.b{vertical-align:top}.c{font-size:60%}',
      has: ['$19^99^ $5^49^ $7^25^ 1042'],
    },
    formulas: {
      html: '<p><math><msup><mn>10</mn><mn>3</mn></msup></math> and <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>',
      has: ['10^3 and 1/2'],
    },
    'the numbers of a list': {
      html: '<ol start=5 reversed><li>a<li>b<li value=50>c</ol>',
      has: ['5. a', '4. b', '50. c'],
    },
    'a count in a badge': {
      html: '<p>Order 12<span class=n>3</span>left',
      css: '.n{display:inline-block}',
      has: ['12 3 left'],
    },
  },
  'text that a style sheet writes': {
    'words and attributes': {
      html: '<p class=late data-days=3>Invoice 7<p>Invoice 8',
      css: '.late::before{content:"Overdue " attr(data-days) "d: "}p+p:after{content:" \\2713"}',
      has: ['Overdue 3d: Invoice 7', 'Invoice 8 ✓'],
    },
    'through a variable and a nested rule': {
      html: '<p class=a><b>5</b>',
      css: '.a{& b::after{--c:" kg";content:var(--c)}}',
      has: [/5.* kg/],
    },
    'not a tooltip or a clearfix': {
      html: '<p data-tip=Hint class=fix>Text',
      css: '[data-tip]::before{content:attr(data-tip);opacity:0}.fix::after{content:".";visibility:hidden}',
      has: [/^Text$/],
    },
  },
  icons: {
    'of a font': {
      html: paid('<i class="fa-solid fa-check"></i>', '<i class="bi bi-x-circle"></i>'),
      has: ['| Lamp | (check) |', '| Desk | (x circle) |'],
    },
    'of a sprite': {
      html: paid('<svg><use href="#icon-tick"/></svg>', '<svg><title>No</title><path/></svg>'),
      has: ['(tick)', '(No)'],
    },
    'that only a class tells apart': {
      html: paid('<svg class="h-5 text-green-500"><path/></svg>', '<span class="dot red"></span>'),
      css: '.dot{display:inline-block;width:8px;height:8px}.red{background:red}',
      has: ['(green)', '(dot red)'],
    },
    'a glyph and a file': {
      html: paid('<span class=ok></span>', '<img src=/no.png>'),
      css: '.ok::before{content:"\\f00c"}',
      has: ['(ok)', '(no)'],
    },
    'an empty value is no icon': { html: paid('<span class=amount></span>', '5'), has: ['| Lamp | |'] },
    'before words': {
      html: '<ul><li><i class="fa fa-times"></i> Single sign-on</ul>',
      has: ['- (times) Single sign-on'],
    },
    'that differ only in their character, direction or weight': {
      html: `${paid('<i class=material-icons>&#xE5CA;</i>', '<i class="fa fa-arrow-down"></i> 12%')}<p><i class="fas fa-star"></i><i class="far fa-star"></i>`,
      has: ['(icon e5ca)', '(arrow down) 12%', '(star) (star outline)'],
    },
    'that only decorate': {
      html: '<p><i class="fa fa-calendar"></i> Monday <i class="fa fa-caret-down"></i><p><b>Sent by:</b> <i class="fa fa-truck"></i>',
      has: [/^Monday\n/, '(truck)'],
    },
    'in a link': {
      html: '<a href=/a><i class="fa fa-home"></i> Start</a> <a href=/b><i class="fa fa-pencil"></i></a>',
      has: ['[Start](', '[pencil]('],
    },
  },
  states: {
    'current, chosen and disabled': {
      html: '<a href=/1 aria-current=page>One</a> <a href=/2>Two</a> <button disabled>Pay</button><div role=tab aria-selected=true>Open</div>',
      has: [/One\]\(\S+ \(?current\)/, /Two\]\(\S+\)/, /Pay[^)]*disabled\)/, /Open[^)]*selected\)/],
    },
    'a switch and a slider': {
      html: '<button role=switch aria-checked=true aria-label=Alerts></button><div role=slider aria-valuenow=30 aria-label=Volume style="height:9px"></div>',
      has: [/Alerts.*checked/, /Volume.*30/],
    },
    'by class': {
      html: '<ul><li><a href=/a>All</a><li class=selected><a href=/p>Paid</a></ul>',
      has: [/Paid\]\(\S+ \(selected\)/],
      lacks: [/All.*selected/],
    },
    'a checkbox that the site draws': {
      html: '<input type=checkbox id=c checked><label for=c>Gift</label>',
      css: 'input{display:none}',
      has: [/\[x\] Gift|checkbox checked/],
    },
    progress: {
      html: '<p>A <progress value=3 max=10>no bar</progress><div role=progressbar aria-valuenow=40></div><div><div class=progress-bar style="width:75%"></div></div>',
      has: ['A (3/10)', '(40%)', '(75%)'],
      lacks: ['no bar'],
    },
  },
  'whole values': {
    dates: {
      html: '<p><time datetime=2027-01-09>next week</time>, <span title="2 Jan 2027 10:00">today</span>, <time datetime=2026-05-01>May 1, 2026</time>',
      has: [/next week \(2027-01-09\) ?, today \(2 Jan 2027 10:00\) ?, May 1, 2026$/],
    },
    shortened: {
      html: '<table><tr><th>No<th>Stars<th>Who<tr><td title=INV-2027-123>INV-2…<td><span title="1,234">1.2k</span><td title="Click to edit">Ada</table>',
      has: ['| INV-2… (INV-2027-123) | 1.2k (1,234) | Ada |'],
    },
  },
  'white space': {
    'a diff': {
      html: '<table><tr><td data-sign="-"><td class=code>    a_b = <b>x</b> * [y]<tr><td data-sign="+"><td class=code>\tz  = 1</table>',
      css: '[data-sign]::before{content:attr(data-sign)}.code{white-space:pre-wrap;font-family:monospace}',
      has: ['| - | `    a_b = x * [y]` |', '| + | `\tz  = 1` |'],
    },
    'a diff of preformatted cells': {
      html: '<table><tr><td>-<td><pre>  a</pre><tr><td>+<td><pre>  b\n    c</pre></table>',
      has: ['| - | `  a` |', '| + | `  b`<br>`    c` |'],
    },
    'a listing made of lines': {
      html: '<div class=src><div>if a:</div><div>    *b</div><div><br></div><div>c</div></div>',
      css: '.src{white-space:pre;font-family:Menlo,monospace}',
      has: ['```\nif a:\n    *b\n\nc\n```'],
    },
    'a line with its number': {
      html: '<pre><div><span style="display:inline-block;width:3em">1</span>100 + x</div></pre>',
      has: ['1 100 + x'],
    },
    'a message': {
      html: '<p style="white-space:pre-wrap">Items:\n  2  lamps\nBye</p>',
      has: ['Items:\n  2  lamps\nBye'],
    },
    'indentation that does not break': {
      html: '<p>a:<br>&nbsp;&nbsp;&nbsp;&nbsp;b&nbsp;&nbsp;c',
      has: ['a:\n    b c'],
    },
  },
  'what is hidden and what is not': {
    'the cascade': {
      html: '<div id=m><p class="a b">one<p class=a>SECRET<p class=c style="display:block">SECRET<p class=d>two<p class=e>three</div>',
      css: `.a{display:none}.a.b{display:block}.c{display:none!important}.d{display:block}@layer x{#m .d{display:none}}
        @media (max-width:600px){.e{display:none}}.e:hover,.e:-moz-any(b){display:none}`,
      has: ['one', 'two', 'three'],
      lacks: ['SECRET'],
    },
    'out of sight': {
      html: '<p>seen<p class=a>SECRET<p class=b>SECRET<p class=c>SECRET<p class=d>SECRET<p class=e>SECRET<p class=f>SECRET',
      css: `.a{max-height:0;overflow:hidden}.b{position:absolute;clip:rect(1px,1px,1px,1px)}.c{text-indent:-9999px}
        .d{position:fixed;top:0;right:0;width:300px;transform:translateX(100%)}.e{font-size:0}.f{opacity:0}`,
      has: ['seen'],
      lacks: ['SECRET'],
    },
    'by an effect': {
      html: `<p>seen${[...'abcdefg'].map((name) => `<div class=${name}>SECRET</div>`).join('')}<p class=h>turned`,
      css: `.a{transform:scaleY(0)}.b{scale:0}.c{clip-path:inset(0 0 100% 0)}.d{clip-path:circle(0)}.e{content-visibility:hidden}
        .f{filter:opacity(0)}.g{backface-visibility:hidden;transform:rotateY(180deg)}.h{transform:rotate(90deg) scale(.5);scale:0.5}`,
      has: ['seen', 'turned'],
      lacks: ['SECRET'],
    },
    'a panel in a parent that is parked or clipped': {
      html: '<div class=parked>SECRET<div><div class=panel>Publish?</div></div></div><div class=shut>SECRET<p class=panel>Sure?</div>',
      css: '.parked{position:fixed;top:-9999em;width:280px}.shut{height:0;overflow:hidden}.panel{position:fixed;top:0;right:0}',
      has: ['Publish?', 'Sure?'],
      lacks: ['SECRET'],
    },
    'a drawer beside the window': {
      html: '<p>seen<div class=bar><p>Console<p class=card>SECRET</div>',
      css: '.bar{position:fixed;bottom:0;left:0;width:100%;overflow:hidden}.card{position:fixed;left:-100%;width:50%}',
      has: ['Console'],
      lacks: ['SECRET'],
    },
    'visible in an invisible parent': {
      html: '<div style="visibility:hidden">SECRET<b style="visibility:visible">seen</b></div><div style="font-size:0"><span style="font-size:12px">too</span></div>',
      has: ['seen', 'too'],
      lacks: ['SECRET'],
    },
    'items of a list whose own font has no size': {
      html: '<div class=list>SECRET<span class=item>seen</span></div>',
      css: '.list{font-size:0}.item{font-size:14px}',
      has: ['seen'],
      lacks: ['SECRET'],
    },
    'a class that only sounds hidden': { html: '<p class="hidden d-none">seen', css: 'p{color:red}', has: ['seen'] },
    'rows that the parser implies': {
      html: '<table><tr><td>a<td>b<tr class=x><td>SECRET<td>c</table>',
      css: 'table>tbody>.x{display:none}',
      lacks: ['SECRET'],
    },
  },
  tables: {
    'that lay out buttons': {
      html: `<table><tr>${'<td><table><tr><td>&nbsp;<td><td>&nbsp;<tr><td><i>&nbsp;</i><td><button>Add</button><td>&nbsp;</table>'.repeat(2)}</table>`,
      has: ['Add'],
      lacks: ['|'],
    },
    'a toolbar': { html: '<table><tr><td><button>Add</button><td><button>Remove</button></table>', lacks: ['|'] },
    'that a style sheet builds': {
      html: '<div class=t><div><div>Rent</div><div>500</div><div></div></div><div><div>Pay</div><div></div><div>900</div></div></div>',
      css: '.t{display:table}.t>div{display:table-row}.t>div>div{display:table-cell}',
      has: ['| Rent | 500 | |', '| Pay | | 900 |'],
    },
    'keys and values': { html: '<table><tr><td>Status<td>Open</table>', has: ['| Status | Open |'] },
  },
};

describe.each(Object.entries(CASES))('%s', (_, cases) => {
  test.each(Object.entries(cases))('%s', async (_, { html, css = '', has = [], lacks = [] }) => {
    const linked = `<meta charset=utf-8><link rel=stylesheet href=/a.css>${html}`;
    const sheet = (response) => response.writeHead(200, { 'content-type': 'text/css' }).end(css);
    const { first, view, browser } = await visit({ '/': linked, '/a.css': sheet });
    const { template } = await read(linked);
    const { rules, rootClasses } = await sheetsIn(browser.tab, template);
    const styles = new Map([[template.styles, drawnStyles(template, rules, rootClasses)]]);
    const [styled, drawn] = [
      await read(linked, { mode: 'full', styles, isCompared: true }),
      await read((await view.html()).reading, { mode: 'full', isCompared: true }),
    ];
    const texts = {
      snapshot: first,
      drawn: drawn.text,
      'remembered styles': styled.text,
      'own styles': await markdown(`<style>${css}</style>${html}`),
    };
    for (const [way, text] of Object.entries(texts)) {
      for (const wanted of has) expect.soft(text, way).toMatch(wanted);
      for (const unwanted of lacks) expect.soft(text, way).not.toMatch(unwanted);
    }
    expect(styled.gist).toBe(drawn.gist);
  });
});
