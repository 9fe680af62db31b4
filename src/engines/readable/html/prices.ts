import { type Element, findAll, textOf } from './element.ts';

const PRICE = /[$€£¥₹₩]\s?\d|\d\s?(?:[€£₽円]|zł|Kč|kr\b)|\b(?:USD|EUR|GBP|CHF)\s?\d/;
/** An amount in a longer text is part of a sentence. */
const LONGEST_PRICE_TAG = 30;

/** The parts of an element that state a price and little else. */
function priceTags(element: Element): Element[] {
  const isShort = ({ text }: Element): boolean => text <= LONGEST_PRICE_TAG;
  return (isShort(element) ? [element] : findAll(element, isShort)).filter(
    (short) => short.text > 0 && PRICE.test(textOf(short)),
  );
}

/** A product's own price: of those on its page, the first that is not in a link and lies nearest to its name. */
export function ownPrice(name: Element): Element | undefined {
  for (let inner = name; inner.parent; inner = inner.parent) {
    const beside = inner.parent.children.filter(
      (child): child is Element => typeof child !== 'string' && child !== inner,
    );
    const price = beside.flatMap(priceTags).find(({ linkText }) => linkText === 0);
    if (price) return price;
  }
  return undefined;
}
