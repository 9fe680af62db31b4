export const VIEWPORT = { width: 1280, height: 800 } as const;

/** Features that send requests which no page asked for, or show a document that the guard has not just judged. */
const UNGUARDED_FEATURES = [
  'BackForwardCache',
  'Prerender2',
  'Reporting',
  'NetworkErrorLogging',
  'FedCm',
  'HttpsUpgrades',
  'AutofillServerCommunication',
  'OptimizationHints',
  'MediaRouter',
  'Translate',
];

/** Features that spend a process or a frame on each navigation to make it look smoother to a person. */
const COSTLY_FEATURES = [
  'RenderDocument',
  'ProactivelySwapBrowsingInstance',
  'SpareRendererForSitePerProcess',
  'PaintHolding',
  'DeferRendererTasksAfterInput',
];

/** A page's speculation rules load pages that CDP `Fetch` never pauses. The shell can only be given no room for them. */
const NO_PREFETCH =
  'PrefetchSchedulerTesting:kPrefetchSchedulerTestingActiveSetSizeLimitForBase/0/' +
  'kPrefetchSchedulerTestingActiveSetSizeLimitForBurst/0';

/** Settings that the full browser takes from its profile. The shell has none of these features. */
export const PREFERENCES = {
  net: { network_prediction_options: 2 },
  plugins: { always_open_pdf_externally: true },
  credentials_enable_service: false,
  autofill: { profile_enabled: false, credit_card_enabled: false },
  alternate_error_pages: { enabled: false },
  safebrowsing: { enabled: false },
  // Each site has a context to itself, so there is no tracking to stop, and sign-in frames need their cookies.
  profile: { cookie_controls_mode: 0 },
};

/** Outside its contexts' proxies Chromium reaches nothing: no name resolves, its own proxy's name included. */
const NO_WAY_OUT = [
  '--proxy-server=socks5://refused.invalid:1',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];

/** Without a display Chromium reports no pointer and no hover, and sites draw what they draw for a phone. */
const MOUSE = '--blink-settings=primaryPointerType=4,availablePointerTypes=4,primaryHoverType=2,availableHoverTypes=2';

const QUIET = [
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-breakpad',
  '--disable-field-trial-config',
  '--mute-audio',
  '--deny-permission-prompts',
];

const FAST = [
  '--disable-gpu',
  '--disable-dev-shm-usage',
  '--disable-background-timer-throttling',
  '--disable-backgrounding-occluded-windows',
  '--disable-renderer-backgrounding',
  '--disable-smooth-scrolling',
  '--disable-hang-monitor',
  '--allow-pre-commit-input',
  '--hide-scrollbars',
];

/** What every Chromium is started with, be it headless or a window for a person. */
export function commonFlags(profile: string): string[] {
  return [
    '--remote-debugging-pipe',
    `--user-data-dir=${profile}`,
    // This also keeps Chrome running, with its cookies, when a person closes its last window.
    '--no-startup-window',
    '--no-first-run',
    '--no-default-browser-check',
    '--disable-sync',
    '--disable-extensions',
    '--password-store=basic',
    '--use-mock-keychain',
    // Sign-in pages turn away a browser that says it is automated.
    '--disable-blink-features=AutomationControlled',
    // Chromium refuses to start its sandbox as root.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
}

/** Chromium's command line, for the headless shell and the full browser alike. */
export function chromiumFlags(profile: string): string[] {
  return [
    '--headless',
    ...commonFlags(profile),
    `--window-size=${VIEWPORT.width},${VIEWPORT.height}`,
    MOUSE,
    `--disable-features=${[...UNGUARDED_FEATURES, ...COSTLY_FEATURES].join(',')}`,
    `--enable-features=${NO_PREFETCH}`,
    '--disable-popup-blocking',
    // The shell would let another site's frame share a process with the signed-in page.
    '--site-per-process',
    ...NO_WAY_OUT,
    ...QUIET,
    ...FAST,
  ];
}
