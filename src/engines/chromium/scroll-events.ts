/** How Keyporter's world asks `page/scroll-watch.ts` what a page watches. */
export const WATCH_EVENTS = {
  /** Sent to the window, and answered with `observed` at each element that an `IntersectionObserver` watches. */
  askObserved: 'askobserved',
  observed: 'isobserved',
  /** Sent to a pane, and cancelled if the page listens to its scrolling. */
  askListened: 'asklistened',
} as const;
