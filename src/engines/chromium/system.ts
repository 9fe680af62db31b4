import { existsSync, readFileSync } from 'node:fs';

/** What decides how a browser is installed on a machine, and what may stop its sandbox. */
export interface System {
  platform: NodeJS.Platform;
  /** The Linux distribution, and then those that it derives from. */
  distributions: string[];
  inContainer: boolean;
  /** AppArmor keeps user namespaces from programs that have no profile, as on Ubuntu since 23.10. */
  restrictedByAppArmor: boolean;
}

export function thisSystem(): System {
  const release = contentOf('/etc/os-release');
  const { container, KUBERNETES_SERVICE_HOST } = process.env;
  return {
    platform: process.platform,
    distributions: [/^ID=(.*)/m, /^ID_LIKE=(.*)/m].flatMap((line) => line.exec(release)?.[1]?.match(/\w+/g) ?? []),
    inContainer:
      Boolean(container || KUBERNETES_SERVICE_HOST) || ['/.dockerenv', '/run/.containerenv'].some(existsSync),
    restrictedByAppArmor: contentOf('/proc/sys/kernel/apparmor_restrict_unprivileged_userns').trim() === '1',
  };
}

function contentOf(file: string): string {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return '';
  }
}
