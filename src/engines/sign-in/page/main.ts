// The entry point of the bundle that runs in a page's isolated world.
export { adoptRoot } from '../../view/page/deep.ts';
export { takeSuspects } from '../../view/page/embedded.ts';
export { isVisible } from '../../view/page/visible.ts';
export * from './fill.ts';
export { glance, survey } from './survey.ts';
