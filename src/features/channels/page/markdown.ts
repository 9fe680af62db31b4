import type { Content } from 'chat';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFromMarkdown } from 'mdast-util-gfm';
import { gfm } from 'micromark-extension-gfm';
import { element } from './element.ts';

const TAGS: Partial<Record<Content['type'], keyof HTMLElementTagNameMap>> = {
  paragraph: 'p',
  heading: 'h3',
  strong: 'strong',
  emphasis: 'em',
  delete: 'del',
  blockquote: 'blockquote',
  listItem: 'li',
  break: 'br',
  thematicBreak: 'hr',
};

/** A model's Markdown as elements. HTML in it stays text, and nothing in it loads by itself. */
export function renderMarkdown(markdown: string): (Node | string)[] {
  return fromMarkdown(markdown, { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }).children.map(render);
}

function render(node: Content): Node | string {
  switch (node.type) {
    case 'link':
      return link(node.url, inside(node));
    case 'definition':
      return element('p', {}, link(node.url, [node.label ?? '']));
    case 'image':
    case 'imageReference':
      return node.alt ?? '';
    case 'inlineCode':
      return element('code', {}, node.value);
    case 'code':
      return element('pre', {}, node.value);
    case 'list':
      return node.ordered
        ? element('ol', { start: node.start ?? 1 }, ...inside(node))
        : element('ul', {}, ...inside(node));
    case 'table': {
      const rows = node.children.map(({ children }, row) =>
        element('tr', {}, ...children.map((cell) => element(row ? 'td' : 'th', {}, ...inside(cell)))),
      );
      return element('table', { tabIndex: 0 }, ...rows);
    }
    default:
      return 'value' in node ? node.value : element(TAGS[node.type] ?? 'span', {}, ...inside(node));
  }
}

function inside(node: Content): (Node | string)[] {
  return 'children' in node ? node.children.map(render) : [];
}

/** Only web addresses are links, and one whose words do not show its host is followed by it. */
function link(address: string, words: (Node | string)[]): Node {
  const plain = element('span', {}, ...words);
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return plain;
  const { host, href } = new URL(address);
  const anchor = element('a', { href, target: '_blank', rel: 'noopener noreferrer nofollow' }, plain);
  return element('span', {}, anchor, plain.textContent === address ? '' : ` (${host})`);
}
