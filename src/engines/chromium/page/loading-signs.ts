const SIGHTS = 'img,canvas,video,iframe,frame,embed,object,input,textarea,select';
/** What an application draws before it has anything to show. */
const SURROUNDINGS = 'nav,header,footer,aside,h1,h2,thead,button,[role=navigation],[role=banner],[role=contentinfo]';
const BUSY = '[aria-busy=true],[role=progressbar]:not([aria-valuenow]),progress:not([value])';
const NAMED = '[class*=spinner i],[class*=loading i],[class*=loader i],[class*=skeleton i]';
/** As a whole word of a class, so that `downloading` and `uploader` are none. */
const NAME = /(?<![a-z])(spinner|loading|(pre)?loader|skeleton)|Spinner|Loading|Loader|Skeleton/;
const WORDS = /loading|searching|connecting|please wait/i;
const SAYING = new RegExp(`^\\s*(${WORDS.source})(\\b.{0,30}(\\.\\.\\.|…)|\\.?)\\s*$`, 'i');
/** In pixels. What turns and is wider is an ornament. */
const LARGEST_SPINNER = 160;
const SEEN = { opacityProperty: true, visibilityProperty: true };

/** The elements in view that show the page to be loading: by their role, by spinning, or by saying so. */
export function loadingSigns(): Element[] {
  const looping = document.getAnimations().flatMap(({ effect, playState }) => {
    if (playState !== 'running' || !(effect instanceof KeyframeEffect) || !effect.target) return [];
    if (effect.getTiming().iterations !== Number.POSITIVE_INFINITY) return [];
    const spins = effect.getKeyframes().some(({ transform, rotate }) => rotate || /rotate/.test(String(transform)));
    return (spins && effect.target.clientWidth <= LARGEST_SPINNER) || isNamed(effect.target.closest(NAMED))
      ? [effect.target]
      : [];
  });
  // A spinner may also be an animated image, which only its name gives away.
  const named = [...document.querySelectorAll(NAMED)].filter(
    (element) => !/\S/.test(element.textContent) && /(^|[\s_-])(spinner|loading|loader)(\s|$)/i.test(element.className),
  );
  const saying = WORDS.test(document.body?.textContent ?? '') ? [...holders((text) => SAYING.test(text))] : [];
  return [...document.querySelectorAll(BUSY), ...looping, ...named.filter(isPainted), ...saying].filter(isInView);
}

/** Whether anything hints at loading. It takes less to wait on for a request that is known to be under way. */
export function looksLoading(): boolean {
  return (
    isEmptyFrame() ||
    loadingSigns().length > 0 ||
    [...document.querySelectorAll(NAMED)].some((sign) => isNamed(sign) && sign.checkVisibility(SEEN)) ||
    !holders((text) => text.length < 40 && text.trim().search(WORDS) === 0).next().done
  );
}

/** Whether this is a top document with nothing on show. */
export function isBlank(): boolean {
  return self === top && document.scripts.length > 0 && !shows(() => true);
}

/** Whether this is a top document that shows nothing but its headings and menus. */
export function isEmptyFrame(): boolean {
  return self === top && document.scripts.length > 0 && !shows((element) => !element.closest(SURROUNDINGS));
}

function shows(counts: (element: Element) => boolean): boolean {
  for (const holder of holders((text) => /\S/.test(text))) if (counts(holder)) return true;
  return [...document.querySelectorAll('body *, frame')].some(
    (element) =>
      (element.shadowRoot !== null || element.matches(SIGHTS)) && counts(element) && element.checkVisibility(),
  );
}

/** The visible elements that hold such a text. */
function* holders(matches: (text: string) => boolean): Generator<Element> {
  const walker = document.createTreeWalker(document.body ?? document, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (matches(node.nodeValue ?? '') && node.parentElement?.checkVisibility(SEEN)) yield node.parentElement;
  }
}

function isNamed(element: Element | null): boolean {
  return NAME.test(element?.getAttribute('class') ?? '');
}

function isPainted(element: Element): boolean {
  return element.matches('img,:has(img)') || getComputedStyle(element).backgroundImage !== 'none';
}

function isInView(element: Element): boolean {
  if (!element.checkVisibility(SEEN)) return false;
  const { top, bottom, left, right, width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1 && bottom > 0 && right > 0 && top < innerHeight && left < innerWidth;
}
