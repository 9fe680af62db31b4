// The entry point of the bundle that runs in a page's isolated world.
export { adoptRoot } from '../../browser/agent/page/deep.ts';
export { takeSuspects } from '../../browser/agent/page/embedded.ts';
export { isVisible } from '../../browser/agent/page/visible.ts';
export {
  aimAtControl,
  aimAtField,
  aimAtSubmit,
  clearPasswords,
  clearTyped,
  fillCode,
  fillPassword,
  fillUsername,
} from './fill.ts';
export { glance, survey } from './survey.ts';
