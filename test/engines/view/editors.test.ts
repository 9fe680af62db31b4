import { describe, expect, test } from 'vitest';
import { findParts } from '../../../src/engines/readable/find.ts';
import { CODE_EDITORS, LIBRARIES, RICH_EDITORS } from './editors/libraries.ts';
import { append, highlight, keys, PASSWORD, press, replace, textOf, type, usePages } from './support.ts';

const visit = usePages();
const open = async (page: string, start: string) => {
  const opened = await visit({
    ...LIBRARIES,
    '/': `<meta charset=utf-8><script>var START = ${JSON.stringify(start)}</script>${page}<button>Save</button>`,
  });
  await expect.poll(opened.read, { timeout: 10_000 }).toContain(' editor');
  return { ...opened, held: () => opened.run('held()') };
};

const PYTHON =
  'def total(rows):\n    if rows:\n        return sum(row["n"] for row in rows)\n\treturn 0\n\nprint(total([]))\n';
const LONG = Array.from(
  { length: 500 },
  (_, n) => `value_${n} = ${n % 50 === 7 ? `"${'wide é '.repeat(30)}"` : n}`,
).join('\n');

describe.each(Object.entries(CODE_EDITORS))('%s', (_name, page) => {
  test('is one control whose whole text is read, searched and edited exactly', async () => {
    const { read, view, act, attempt, held } = await open(page, LONG);
    const whole = await read();
    expect(whole.match(/\(e\d+ (?:editor|textarea|textbox)/g)).toHaveLength(1);
    expect(whole.indexOf('[Save]')).toBeLessThan(400);
    expect(whole).toContain(`\n${LONG}\n`);
    expect(findParts((await view.snapshot('value_431')).blocks, 'value_431').matches).toBe(1);

    const changed = await act(
      replace('Body', 'value_431 = 431', 'if x:\n    value_431 = (0)'),
      append('Body', '\n# The end'),
    );
    let expected = `${LONG.replace('value_431 = 431', 'if x:\n    value_431 = (0)')}\n# The end`;
    expect(await held()).toBe(expected);
    expect(changed.text).toContain('# The end');
    expect(changed.text).not.toContain('value_100');

    await act(highlight('Body', 'value_12 = 12\nvalue_13'));
    await read();
    await act(keys('call("it'), keys('")'), replace('Body', 'value_300 = 300\n', ''));
    expected = expected.replace('value_12 = 12\nvalue_13', 'call("it")').replace('value_300 = 300\n', '');
    expect(await held()).toBe(expected);
    expect((await attempt(replace('Body', 'value_1', 'x'))).error?.message).toContain('more than 10 times');

    await act(type('Body', PYTHON));
    expect(await held()).toBe(PYTHON);
    await act(type('Body', ''), append('Body', 'x\n'), press('ArrowUp'), keys('y'));
    expect(await held()).toBe('yx\n');
  });

  test('edits around a secret that is out of view, and lets no key or passage touch it', async () => {
    const text = `${LONG}\nsecret = "${PASSWORD}"\nlast = 1`;
    const { read, act, attempt, held } = await open(page, text);
    const guesses = [
      await attempt(replace('Body', PASSWORD.slice(0, 6), 'x')),
      await attempt(replace('Body', 'tr0ub5', 'x')),
    ];
    expect(guesses[0].error?.message).toBe(guesses[1].error?.message);
    for (const step of [press('Backspace', 'Body'), keys('x'), highlight('Body', PASSWORD)])
      expect((await attempt(step)).error).toBeDefined();
    await act(replace('Body', 'last = 1', 'last = 2'), press('Control+s'));
    expect(await held()).toBe(text.replace('last = 1', 'last = 2'));
    expect(await read()).toContain('secret = "[redacted]"');
  });
});

describe.each(Object.entries(RICH_EDITORS))('%s', (_name, page) => {
  test('changes a passage and keeps the formatting of the rest', async () => {
    const { act, held, view } = await open(
      page,
      '<h2>Plan</h2><p>We ship <strong>on Monday</strong> and rest.</p><p>It’s late.</p>',
    );
    const html = async () =>
      String(await held())
        .replaceAll('&nbsp;', ' ')
        .replaceAll('&rsquo;', '’');
    await act(replace('Body', 'rest', 'test'), append('Body', ' Go home.'), append('Body', '\nNew line'));
    expect((await html()).replace('<br>', '</p><p>')).toBe(
      '<h2>Plan</h2><p>We ship <strong>on Monday</strong> and test.</p><p>It’s late. Go home.</p><p>New line</p>',
    );
    await act(highlight('Body', "It's late."), press('Control+b'), highlight('Body', 'Monday'), keys('Friday'));
    expect(await html()).toMatch(/<strong>on Friday<\/strong>.*<(b|strong)>It’s late.<\/\1>/);
    await act(type('Body', PYTHON), type('Body', 'One <b>\nTwo & three'));
    expect(textOf(await view.snapshot())).toContain('editor "One <b>\\nTwo & three"');
  });
});
