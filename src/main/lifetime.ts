import type { Gateway } from './gateway.ts';

/** Keeps the process up through stray faults, and stops it in order at a signal. A second signal stops it at once. */
export function superviseProcess({ parts, drain, close }: Gateway): void {
  const { log } = parts;
  // One caller's fault must not end every other caller's browser. Rejections that nobody handles arrive here too.
  process.on('uncaughtException', (err, origin) => log.error({ err, origin }, 'stray fault'));
  // A log that cannot be written would otherwise be a fault to log, for ever.
  process.stderr.on('error', () => undefined);
  const stop = async (signal: NodeJS.Signals): Promise<void> => {
    if (parts.health.stopping) process.exit(1);
    log.info({ signal }, 'stopping');
    try {
      await drain();
      await close();
      log.info('stopped');
    } catch (err) {
      log.error({ err }, 'stopping failed');
      process.exitCode = 1;
    }
    process.exit();
  };
  process.on('SIGINT', stop).on('SIGTERM', stop);
}
