/** What a browser's own sheet means for text. The first layer yields to all others. */
export const BROWSER_RULES = `@layer browser {
  [hidden]:not([hidden=until-found i]), dialog:not([open]), [popover] { display: none }
  input[type=hidden i] { display: none !important }
  s, strike { text-decoration: line-through }
  pre, xmp, listing, plaintext, textarea { white-space: pre }
  pre, code, kbd, samp, tt { font-family: monospace }
}`;

/** Stands in for the sheets of a page that could not be drawn: the classes that mean the same in every framework. */
export const CUSTOMARY_RULES = `@layer customary {
  .hidden, .hide, .d-none, .invisible, .is-hidden, .tw-hidden, .u-hidden, .ng-hide { display: none }
  .hidden:is([class*="sm:"], [class*="md:"], [class*="lg:"], [class*="xl:"]), .d-none:is([class*=d-sm], [class*=d-md], [class*=d-lg]) { display: block }
  .md\\:hidden, .lg\\:hidden, .d-md-none, .d-lg-none { display: none !important }
  .sr-only, .visually-hidden, .visuallyhidden, .screen-reader-text { position: absolute; left: -9999px }
}`;
