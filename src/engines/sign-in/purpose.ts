export type Purpose =
  | 'sign_in'
  | 'maybe_sign_in'
  | 'provider'
  | 'use_password'
  | 'use_code'
  | 'use_mail'
  | 'use_push'
  | 'use_passkey'
  | 'approved'
  | 'other_way'
  | 'own_account'
  | 'other_account'
  | 'cookies'
  | 'skip'
  | 'stay'
  | 'agree';

/** A link or button that may lead on. */
export interface ControlView {
  id: number;
  purpose: Purpose;
  /** Its meaning, names and address, in plain form. */
  words: string;
}
