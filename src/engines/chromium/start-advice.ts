import { KeyporterError } from '../../contract/errors.ts';
import type { System } from './system.ts';

type Cause = 'sandbox' | 'libraries' | 'display' | 'no_snap' | 'snap' | 'no_folder' | 'apart' | 'silent' | 'unknown';

/** Why one Chromium is of no use. */
export interface FailedStart {
  path: string;
  cause: Cause;
  /** The line of its output that says most. */
  said: string;
}

const QUOTED_CHARACTERS = 160;
const MANUAL = 'docs/installing.md';

/** A browser that works mentions its sandbox and the display in warnings too, so these are its words of giving up. */
const SIGNS: [Cause, RegExp][] = [
  ['libraries', /(?:error while loading shared libraries:|Error loading shared library) [^:\s]+/],
  ['sandbox', /No usable sandbox|The SUID sandbox helper binary [^.\r\n]+|Failed to move to new namespace.*/],
  ['sandbox', /FATAL:.*(?:zygote_host_impl_linux|sandbox\/linux|credentials\.cc).*/],
  ['display', /Missing X server or \$DISPLAY|Failed to connect to Wayland display/i],
  ['no_snap', /requires the \S+ snap to be installed/],
  [
    'snap',
    /is not a snap cgroup|home directories outside of \/home.*|cannot create user data directory.*|snap-confine.*/,
  ],
];

const WHAT_HAPPENED: Partial<Record<Cause, string>> = {
  apart: 'does not see the folder that it is given',
  silent: 'did not answer',
};

const DOWNLOAD = 'npx playwright install chromium';
const INSTALL_COMMANDS: Record<string, string> = {
  darwin: 'brew install --cask google-chrome',
  win32: 'winget install Google.Chrome',
  ubuntu: 'sudo snap install chromium',
  debian: 'sudo apt install chromium',
  fedora: 'sudo dnf install chromium',
  suse: 'sudo zypper install chromium',
  arch: 'sudo pacman -S chromium',
  alpine: 'apk add chromium',
};

/** Tells from what a Chromium wrote to standard error why it did not start. */
export function failedStart(path: string, output: string, otherwise: Cause): FailedStart {
  for (const [cause, sign] of SIGNS) {
    const [said] = sign.exec(output) ?? [];
    if (said) return { path, cause, said };
  }
  const lines = output.trim().split(/[\r\n]+/);
  return { path, cause: otherwise, said: lines.find((line) => line.includes('FATAL:')) ?? lines.at(-1) ?? '' };
}

export function describeFailure({ path, cause, said }: FailedStart): string {
  return `${path} ${WHAT_HAPPENED[cause] ?? `did not start (${said.slice(0, QUOTED_CHARACTERS) || 'no message'})`}.`;
}

/** What became of each Chromium, and then what to do about each cause on this system. */
export function noneStarted(failures: FailedStart[], system: System, visible: boolean): KeyporterError {
  const advice = new Set(failures.map(({ cause }) => adviceFor(cause, system, visible)));
  return new KeyporterError('browser_crashed', [...failures.map(describeFailure), ...advice].join(' '));
}

export function installAdvice({ platform, distributions, restrictedByAppArmor }: System, visible: boolean): string {
  const known = [platform, ...distributions].find((name) => Object.hasOwn(INSTALL_COMMANDS, name));
  const own = known && INSTALL_COMMANDS[known] + (known === 'debian' && !visible ? '-headless-shell' : '');
  const commands = own && restrictedByAppArmor ? [own] : [own, DOWNLOAD].filter(Boolean);
  return `Install one with \`${commands.join('` or `')}\`, or set KEYPORTER_BROWSER to its path.`;
}

function adviceFor(cause: Cause, system: System, visible: boolean): string {
  switch (cause) {
    case 'sandbox':
      return sandboxAdvice(system);
    case 'libraries':
      return system.distributions.includes('debian')
        ? 'Install the libraries that it needs with `npx playwright install-deps chromium`.'
        : "Install your system's own Chromium package, which brings the libraries that it needs.";
    case 'display':
      return 'It cannot open the display. Check DISPLAY.';
    case 'no_snap':
      return 'Install the snap with `sudo snap install chromium`.';
    case 'snap':
      return "A snap needs a login session and a home under /home. For a service, install Google Chrome's .deb.";
    case 'no_folder':
      return 'Check that the temporary folder (TMPDIR, or TEMP on Windows) exists and has room.';
    case 'apart':
      return 'A confined browser would lose its settings and downloads. Set TMPDIR to a folder that it shares, or install another.';
    case 'silent':
      return 'Check that the machine has memory and processor time to spare.';
    case 'unknown':
      return `Check that it runs on this machine, or use another Chromium. ${installAdvice(system, visible)}`;
  }
}

/** A container sees its host's AppArmor setting too, but is stopped by its own filter first. */
function sandboxAdvice({ inContainer, restrictedByAppArmor, distributions }: System): string {
  if (inContainer)
    return `Its sandbox needs user namespaces, which this container forbids. Start the container with a seccomp profile that allows them, as in ${MANUAL}.`;
  if (restrictedByAppArmor)
    return `AppArmor stops the sandbox of a browser that has no profile. Install Google Chrome's .deb or run \`sudo snap install chromium\`, which have one, or give it a profile as in ${MANUAL}.`;
  const helper = distributions[0] === 'debian' ? ', or run `sudo apt install chromium-sandbox`' : '';
  return `Its sandbox needs user namespaces. Allow them with the sysctls user.max_user_namespaces and kernel.unprivileged_userns_clone${helper}.`;
}
