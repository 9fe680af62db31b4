import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link } from 'wouter';

interface Appearance {
  variant?: 'primary' | 'secondary' | 'quiet' | 'danger';
  small?: boolean;
  /** With an icon and no text, give an `aria-label`. */
  icon?: LucideIcon;
}

function classOf(variant: Appearance['variant'] = 'secondary', small = false): string {
  return `button ${variant}${small ? ' small' : ''}`;
}

/** While `busy` it ignores presses but keeps the focus, which a disabled button would lose. */
export function Button({
  variant,
  small,
  icon,
  busy,
  children,
  onClick,
  ...rest
}: Appearance & { busy?: boolean } & ComponentProps<'button'>): ReactNode {
  const Icon = busy ? LoaderCircle : icon;
  return (
    <button
      type="button"
      className={classOf(variant, small)}
      title={rest['aria-label']}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {Icon && <Icon aria-hidden className={busy ? 'spin' : undefined} />}
      {children}
    </button>
  );
}

/** A link to a page of the console that looks like a button. For a download use `<a className="button">`. */
export function ButtonLink({
  variant,
  small,
  icon: Icon,
  href,
  children,
}: Appearance & { href: string; children: ReactNode }): ReactNode {
  return (
    <Link href={href} className={classOf(variant, small)}>
      {Icon && <Icon aria-hidden />}
      {children}
    </Link>
  );
}
