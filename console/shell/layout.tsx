import { Menu, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { Button } from '../ui/button.tsx';
import logo from './logo.svg';
import { Navigation } from './navigation.tsx';
import { type AccountMenu, inOrder } from './slots.ts';

const accountMenus = inOrder(
  import.meta.glob<AccountMenu>('../pages/*/*.account-menu.tsx', { eager: true, import: 'default' }),
);

/** The sidebar beside the page; on a phone, a bar above it that opens the same menu. */
export function Layout({ children }: { children: ReactNode }): ReactNode {
  const [path] = useLocation();
  const [open, setOpen] = useState(false);
  const main = useRef<HTMLElement>(null);
  const shownPath = useRef(path);
  useEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    setOpen(false);
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [path]);
  return (
    <div className="layout">
      <header className="sidebar" data-open={open}>
        <a className="skip-link button" href="#main">
          Skip to content
        </a>
        <div className="sidebar-top">
          <Brand />
          <Button
            variant="quiet"
            icon={open ? X : Menu}
            aria-label="Menu"
            aria-expanded={open}
            onClick={() => setOpen(!open)}
          />
        </div>
        <Navigation />
        <div className="sidebar-foot">
          {accountMenus.map((menu) => (
            <menu.component key={menu.key} />
          ))}
        </div>
      </header>
      <main id="main" className="page" tabIndex={-1} ref={main}>
        {children}
      </main>
    </div>
  );
}

/** One narrow column. It widens for a child with the class `wide`. */
export function BareLayout({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="bare">
      <header>
        <Brand />
      </header>
      <main className="stack loose">{children}</main>
    </div>
  );
}

function Brand(): ReactNode {
  return (
    <Link href="/" className="brand">
      <img src={logo} alt="" width={26} height={26} />
      Keyporter
    </Link>
  );
}
