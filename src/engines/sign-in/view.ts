/** What the code in a page tells the gateway about one frame. No field of it holds a typed password or code. */

import type { PageFacts } from '../walls/facts.ts';
import type { SignOut } from '../walls/links.ts';
import type { ControlView } from './purpose.ts';

export interface FormView {
  /** `username` is the first of two steps, and `code` a second factor. */
  kind: 'password' | 'username' | 'code';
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
  controls: ControlView[];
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
export interface Expected extends Pick<FrameView, 'documentId' | 'origin'>, Pick<FormView, 'kind' | 'action'> {}

/** What is left for the gateway to do: click a point, press Enter, or nothing. */
export type Press = { x: number; y: number } | 'enter' | 'done';
