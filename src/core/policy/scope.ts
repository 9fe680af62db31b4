/**
 * How much less than its grants a caller may use. No field can allow anything: each only takes away, and a list that
 * is absent takes nothing.
 */
export interface Scope {
  /** Other sites do not exist for the caller. */
  sites?: readonly string[] | undefined;
  /** Other sites are refused as not listed. */
  listed?: readonly string[] | undefined;
  /** On other sites it browses signed out. */
  logins?: readonly string[] | undefined;
  /** Its state is kept under this id, apart from its member's. So is the session that it gets from a site's login. */
  stateHolder?: string | undefined;
}

/** What all of these scopes leave. */
export function narrowest(scopes: Scope[]): Scope {
  const common = (a?: readonly string[], b?: readonly string[]): readonly string[] | undefined =>
    a && b ? a.filter((id) => b.includes(id)) : (a ?? b);
  return scopes.reduce(
    (a, b) => ({
      sites: common(a.sites, b.sites),
      listed: common(a.listed, b.listed),
      logins: common(a.logins, b.logins),
      stateHolder: a.stateHolder ?? b.stateHolder,
    }),
    {},
  );
}

export function leaves(list: readonly string[] | undefined, site: { id: string }): boolean {
  return list?.includes(site.id) ?? true;
}
