import type { OfficePackage } from './office-package.ts';
import { attributeOf, childAt, childrenOf, type XmlElement } from './xml-tree.ts';

const DEEPEST_LIST_LEVEL = 8;

/** The `w:val` of the element along a path, which is how Word writes a setting. */
export function settingAt(parent: XmlElement | undefined, ...path: string[]): string | undefined {
  return attributeOf(childAt(parent, ...path), 'val');
}

function indexBy(elements: XmlElement[], attribute: string): Map<string | undefined, XmlElement> {
  return new Map(elements.map((element) => [attributeOf(element, attribute), element]));
}

/** Says which paragraphs of a document are headings and list items. */
export class DocxStyles {
  readonly #styles: Map<string | undefined, XmlElement>;
  readonly #lists: Map<string | undefined, XmlElement>;
  readonly #listDefinitions: Map<string | undefined, XmlElement>;
  /** The number last given at each level of each list. */
  readonly #counters = new Map<string, number[]>();

  constructor(file: OfficePackage) {
    const numbering = file.take('word/numbering.xml');
    this.#styles = indexBy(childrenOf(file.take('word/styles.xml'), 'style'), 'styleId');
    this.#lists = indexBy(childrenOf(numbering, 'num'), 'numId');
    this.#listDefinitions = indexBy(childrenOf(numbering, 'abstractNum'), 'abstractNumId');
  }

  /** From 1 to 6, or 0 for body text. A style's id is translated with Word's interface, but its name is not. */
  headingLevel(paragraph: XmlElement): number {
    const name = settingAt(this.#styleOf(paragraph), 'name') ?? '';
    const named = /^title$/i.test(name) ? '1' : /^heading (\d)$/i.exec(name)?.[1];
    const level = named ? Number(named) : Number(this.#setting(paragraph, 'outlineLvl')) + 1;
    return level >= 1 && level <= 9 ? Math.min(level, 6) : 0;
  }

  /** The indented bullet or number of the next list item. Empty for any other paragraph. */
  nextMarker(paragraph: XmlElement): string {
    const id = this.#setting(paragraph, 'numPr', 'numId');
    if (!id || id === '0') return '';
    const level = Math.min(Number(this.#setting(paragraph, 'numPr', 'ilvl')) >>> 0, DEEPEST_LIST_LEVEL);
    const definition = this.#listDefinitions.get(settingAt(this.#lists.get(id), 'abstractNumId'));
    const format = childrenOf(definition, 'lvl')[level];
    const counters = this.#counters.get(id)?.slice(0, level + 1) ?? [];
    counters[level] = (counters[level] ?? Number(settingAt(format, 'start') ?? 1) - 1) + 1;
    this.#counters.set(id, counters);
    const isBullet = /^(?:bullet|none)$/.test(settingAt(format, 'numFmt') ?? 'bullet');
    return '   '.repeat(level) + (isBullet ? '- ' : `${counters[level]}. `);
  }

  #styleOf(paragraph: XmlElement): XmlElement | undefined {
    return this.#styles.get(settingAt(paragraph, 'pPr', 'pStyle'));
  }

  #setting(paragraph: XmlElement, ...path: string[]): string | undefined {
    return settingAt(paragraph, 'pPr', ...path) ?? settingAt(this.#styleOf(paragraph), 'pPr', ...path);
  }
}
