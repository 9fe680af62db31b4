// The entry point of the bundle that runs in a page's isolated world.
export { adoptRoot } from '../../view/page/deep.ts';
export { takeSuspects } from '../../view/page/embedded.ts';
export { isVisible } from '../../view/page/visible.ts';
export { aimAtControl, aimAtField, aimAtSubmit } from './aim.ts';
export { standsAlone } from './confirmation.ts';
export { fillCode, fillPassword, fillUsername, hidesInUse } from './fill.ts';
export { fillExtra } from './fill-extra.ts';
export * from './keys.ts';
export { confirmationForm, glance, survey } from './survey.ts';
export { clearPasswords, clearTyped } from './typed.ts';
