// The entry point of the bundle that runs in a page's isolated world.
export { isVisible } from '../../browser/agent/page/visible.ts';
export { aimAtControl, aimAtField, aimAtSubmit, clearSecrets, fillCode, fillPassword, fillUsername } from './fill.ts';
export { glance, survey } from './survey.ts';
