export type Purpose =
  | 'sign_in'
  | 'maybe_sign_in'
  | 'provider'
  | 'use_password'
  | 'use_code'
  | 'use_mail'
  | 'other_way'
  | 'own_account'
  | 'other_account'
  | 'cookies'
  | 'skip'
  | 'agree';

/** A link or button that may lead on. */
export interface ControlView {
  id: number;
  purpose: Purpose;
  /** Its label, names and address, in plain form. */
  words: string;
}
