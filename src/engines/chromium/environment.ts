/** Names in any case, since Windows tells none apart and the proxy's are written both ways. */
const names = (list: string): RegExp => new RegExp(`^(?:${list.trim().split(/\s+/).join('|')})$`, 'i');

const ALWAYS = names(String.raw`
  PATH HOME LANG LANGUAGE LC_\w+ TZ LD_LIBRARY_PATH FONTCONFIG_\w+ CHROME_DEVEL_SANDBOX
  SystemRoot SystemDrive windir ComSpec PATHEXT TEMP TMP OS NUMBER_OF_PROCESSORS PROCESSOR_\w+
  USERPROFILE HOMEDRIVE HOMEPATH APPDATA LOCALAPPDATA ALLUSERSPROFILE ProgramData
  (?:Common)?Program(?:Files|Files\(x86\)|W6432)`);

/** The user's session, in which `snap run` makes its control group. */
const SESSION = names('XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS');

/** The display, its look, input methods and screen readers, and the person's own proxy and Kerberos ticket. */
const DESKTOP = names(String.raw`
  DISPLAY WAYLAND_DISPLAY XAUTHORITY XDG_\w+ DESKTOP_SESSION KDE_(?:FULL_SESSION|SESSION_VERSION) USER LOGNAME
  (?:GTK|GDK|QT|XCURSOR|IBUS)_\w+ XMODIFIERS (?:GNOME_ACCESSIBILITY|ACCESSIBILITY_ENABLED) PULSE_SERVER
  (?:http|https|all|no|auto)_proxy SOCKS_(?:SERVER|VERSION) KRB5CCNAME KRB5_CONFIG`);

/** What a Chromium is given of the environment, on any system. The rest may hold the master key, or anyone's. */
export function environmentFor(
  env: NodeJS.ProcessEnv,
  { visible, isSnap }: { visible: boolean; isSnap: boolean },
): NodeJS.ProcessEnv {
  const needed = [ALWAYS, ...(visible || isSnap ? [SESSION] : []), ...(visible ? [DESKTOP] : [])];
  const given = Object.entries(env).filter(([name]) => needed.some((list) => list.test(name)));
  // Chromium ignores a password in a proxy's URL, and asks the person.
  return Object.fromEntries(
    given.map(([name, value]) => [name, /_proxy$/i.test(name) ? value?.replace(/^(\w+:\/\/)?.*@/s, '$1') : value]),
  );
}
