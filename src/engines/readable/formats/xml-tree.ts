import { Parser } from 'htmlparser2';
import { checkNesting } from '../limits.ts';

export interface XmlElement {
  /** As written, with its prefix. */
  tag: string;
  /** Without its prefix. */
  name: string;
  attributes: Record<string, string>;
  children: XmlNode[];
}

export type XmlNode = XmlElement | string;

/** The parser would take the declarations inside a doctype for text. */
const DECLARATIONS = /^(\s*(?:<\?xml[^>]*>\s*)?)<!DOCTYPE[^[>]*\[.*?\]\s*>/s;

/**
 * Parses XML into a tree under a nameless root. No entity that the document declares is expanded or fetched.
 *
 * @param take sees each element as it closes; returning true leaves it out of the tree, which keeps large files small
 */
export function parseXml(xml: string, take?: (element: XmlElement) => boolean): XmlElement {
  const root: XmlElement = { tag: '', name: '', attributes: {}, children: [] };
  const ancestors: XmlElement[] = [];
  let current = root;
  const handler = {
    onopentag(tag: string, attributes: Record<string, string>): void {
      checkNesting(ancestors.push(current));
      current = { tag, name: tag.slice(tag.indexOf(':') + 1), attributes, children: [] };
    },
    ontext(text: string): void {
      const { children } = current;
      if (typeof children.at(-1) === 'string') children[children.length - 1] += text;
      else children.push(text);
    },
    onclosetag(): void {
      const closed = current;
      current = ancestors.pop() ?? root;
      if (closed !== root && !take?.(closed)) current.children.push(closed);
    },
  };
  new Parser(handler, { xmlMode: true }).end(xml.replace(DECLARATIONS, '$1'));
  return root;
}

/** An element's child elements, or those with one name. */
export function childrenOf(parent: XmlElement | undefined, name?: string): XmlElement[] {
  const isWanted = (child: XmlNode): child is XmlElement => typeof child !== 'string' && (!name || child.name === name);
  return parent?.children.filter(isWanted) ?? [];
}

/** The first element along a path of names. */
export function childAt(parent: XmlElement | undefined, ...path: string[]): XmlElement | undefined {
  return path.reduce((element, name) => childrenOf(element, name)[0], parent);
}

/** An attribute, whatever its prefix. */
export function attributeOf(element: XmlElement | undefined, name: string): string | undefined {
  for (const key in element?.attributes) if (key === name || key.endsWith(`:${name}`)) return element.attributes[key];
  return undefined;
}

/** All the text inside a node. */
export function textOf(node: XmlNode | undefined): string {
  return typeof node === 'object' ? node.children.map(textOf).join('') : (node ?? '');
}
