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
