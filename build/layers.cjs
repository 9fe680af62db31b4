/** Top row first. A folder imports only from the rows below its own; docs/architecture.md gives each one's job. */
const LAYERS = {
  src: [['main'], ['server', 'cli'], ['features'], ['tools', 'client'], ['engines'], ['core'], ['contract']],
  'src/features': [
    ['imports', 'cluster', 'channels', 'schedules'],
    ['chat', 'personas', 'live-view', 'oauth', 'members', 'backup'],
    ['runner'],
    ['requests', 'mail'],
    ['transcripts', 'webhooks', 'files', 'network', 'removals', 'changes', 'data-pages', 'procedures'],
    ['http'],
  ],
  'src/engines': [
    ['read'],
    ['session'],
    ['fetch', 'sign-in'],
    ['procedures'],
    ['view'],
    ['chromium', 'readable'],
    ['walls', 'meaning'],
    ['writes'],
  ],
};

module.exports = { LAYERS };
