/** How Keyporter's world asks the page's own what it watches. A page that forges an answer misleads only about itself. */
export const WATCH_EVENTS = {
  /** Sent to the window, and answered with `observed` at each element that an `IntersectionObserver` watches. */
  askObserved: 'askobserved',
  observed: 'isobserved',
  /** Sent to a target with event types as its detail, and cancelled if the page listens for one of them there. */
  askListened: 'asklistened',
  /** Sent to the window or a part, and answered with `handled` at each element that the page has a use of the pointer for. */
  askHandled: 'askhandled',
  /** Its detail is the element's `Use`. */
  handled: 'ishandled',
} as const;

/** What a page does with the pointer on an element, as bits. */
export const Use = { click: 1, press: 2, menu: 4, hover: 8 } as const;

export const USE_OF_EVENT: ReadonlyMap<string, number> = new Map([
  ...['click', 'dblclick'].map((type) => [type, Use.click] as const),
  ...['mousedown', 'mouseup', 'pointerdown', 'pointerup'].map((type) => [type, Use.press] as const),
  ['contextmenu', Use.menu],
  ...['mouseover', 'mouseenter', 'pointerover', 'pointerenter'].map((type) => [type, Use.hover] as const),
]);
