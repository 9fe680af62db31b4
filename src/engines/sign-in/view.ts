/** What the code in a page tells the gateway about one frame. No field of it holds a typed password or code. */

import type { NeededField } from '../../contract/api/sites.ts';
import type { PageFacts } from '../walls/facts.ts';
import type { SignOut } from '../walls/links.ts';
import type { ControlView } from './purpose.ts';

/** Something that a form asks for besides the username, the password and a one-time code. */
export interface AskedField extends NeededField {
  /** Whether the form cannot be sent as this now is. `perhaps` is an empty field of which the page does not say. */
  need: 'yes' | 'perhaps' | 'no';
  /** The label under which the login has its value. */
  stored?: string;
  /** It takes the username, if no earlier step has. */
  orUsername: boolean;
}

/** A field that `refused` its value names the `options` that it has instead. */
export type Filled = 'done' | 'gone' | { refused: true; options?: string[] };

export interface FormView {
  /** `username` comes before the password, `code` is a second factor, and a `question` asks for further fields only. */
  kind: 'password' | 'username' | 'code' | 'question';
  /** Ranks forms across frames. */
  score: number;
  /** It may be something else, such as a newsletter box or a settings form: only the way here can tell. */
  doubtful: boolean;
  /** The origin that it posts to. */
  action: string;
  hasCode: boolean;
  digits?: number;
  /** A CAPTCHA is shown with it and is not solved. */
  captcha: boolean;
  /** Something lies over it, such as a cookie banner. */
  covered: boolean;
  /** Its password field is plain text for now. */
  showsText: boolean;
  /** What it calls its password, in plain form. */
  passwordLabel?: string;
  fields: AskedField[];
}

export interface QuestionView extends FormView {
  /** The best reason to take it for a step of the sign-in: the login has a value for it, or it asks what such steps do. */
  topic: 'stored' | 'knowledge' | 'tenant' | 'pin' | 'unknown';
}

export interface Destination {
  /** Its own words or parameters say that it signs in. */
  saysSignIn: boolean;
  /** The other origin that it links to. */
  leadsTo?: string;
}

export interface Line {
  text: string;
  /** It is marked up as an error. */
  error: boolean;
}

export interface FrameView extends PageFacts {
  origin: string;
  /** Differs for every document, so that a reload can be told from a page that stayed. */
  documentId: number;
  form?: FormView;
  question?: QuestionView;
  controls: (ControlView & Destination)[];
  /** The start of its visible text. */
  lines: Line[];
  /** A hidden sign-out link proves less: some pages carry one for everybody. */
  signOut: SignOut;
  /** It has few links and buttons, like a step of a sign-in and unlike a page of an application. */
  sparse: boolean;
  /** A script or a refresh may still change it. */
  lively: boolean;
  /** It shows a password field, whatever for. */
  hasPassword: boolean;
}

/** The form as it was when it was checked. The page code does nothing to any other. */
export interface Expected extends Pick<FrameView, 'documentId' | 'origin'>, Pick<FormView, 'kind' | 'action'> {
  /** Those of the login's further fields. They bear on which field is the username or the password. */
  labels: readonly string[];
  /** It is no step of a sign-in, but asks a signed-in visitor again. */
  isConfirmation?: boolean;
}

/** What is left for the gateway to do: click a point, press Enter, or nothing. */
export type Press = { x: number; y: number } | 'enter' | 'done';
