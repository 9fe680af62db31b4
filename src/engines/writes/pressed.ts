/** What a gesture is aimed at, as far as that tells what its requests do. It holds no value of any field. */
export interface Pressed {
  /** The words on the button or link. Empty for anything else. */
  label: string;
  /** The address that a link or a form leads to. */
  address?: string;
  /** Its markup asks the person whether they are sure. */
  confirms: boolean;
  /** The heading of its dialog, form or section. */
  heading: string;
  /** The fields of its form, or those around it where there is none. */
  fields: PressedField[];
}

export interface PressedField {
  name: string;
  type: string;
  autocomplete: string;
  label: string;
  isFilled: boolean;
  /** Its value is not the one that the page gave it. */
  isChanged: boolean;
}

export const SEARCH_FIELD = /^_?(?:q|s|query|search|keywords?|term)$/i;

/** Whether all that can be typed there is a search. */
export function isSearchBox({ fields }: Pressed): boolean {
  const boxes = fields.filter(({ type }) => /^(?:text|search|textarea)$/.test(type));
  return (
    boxes.length > 0 &&
    boxes.every(({ type, name, label }) => type === 'search' || SEARCH_FIELD.test(name) || /^search\b/i.test(label))
  );
}
