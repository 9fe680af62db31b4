import { Compass } from 'lucide-react';
import { type ReactNode, Suspense, useDeferredValue } from 'react';
import { matchRoute, Redirect, Route, useLocation, useRouter } from 'wouter';
import { useRead } from '../api/hooks.ts';
import { useSessionToken } from '../api/session.ts';
import { ButtonLink } from '../ui/button.tsx';
import { ConfirmHost } from '../ui/confirm.tsx';
import { EmptyState } from '../ui/empty-state.tsx';
import { Loaded, Loading } from '../ui/loaded.tsx';
import { HostOpener } from '../ui/notice.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Toasts } from '../ui/toast.tsx';
import { CrashBoundary } from './crash-boundary.tsx';
import { BareLayout, Layout } from './layout.tsx';
import { OpenHost } from './open-host.tsx';
import { pages } from './pages.ts';
import { routesOf } from './permitted.tsx';
import type { PageRoute } from './slots.ts';

const routes = pages.flatMap(routesOf);
const NOT_FOUND: PageRoute = { path: '*', component: NotFound, public: true };

export function App(): ReactNode {
  return (
    <>
      <CurrentPage />
      <ConfirmHost />
      <Toasts />
    </>
  );
}

function CurrentPage(): ReactNode {
  const [path] = useLocation();
  const { parser } = useRouter();
  const token = useSessionToken();
  // A `Redirect` acts only when it is mounted, so one that follows another needs a key of its own.
  if (path === '/') return <Redirect key="home" to="/sites" replace />;
  const route = routes.find((candidate) => matchRoute(parser, candidate.path, path)[0]) ?? NOT_FOUND;
  const content = (
    <CrashBoundary key={path}>
      <Suspense fallback={<Loading />}>
        <Route path={route.path}>
          <Deferred>
            <route.component />
          </Deferred>
        </Route>
      </Suspense>
    </CrashBoundary>
  );
  if (route.public) return <BareLayout>{content}</BareLayout>;
  if (!token) return <Redirect to={`/sign-in?next=${encodeURIComponent(path + location.search)}`} replace />;
  return (
    <SignedIn key={token}>{route.bare ? <BareLayout>{content}</BareLayout> : <Layout>{content}</Layout>}</SignedIn>
  );
}

/** Shows a page as soon as its script is there. React would hold a `Suspense` fallback on screen for 300 ms. */
function Deferred({ children }: { children: ReactNode }): ReactNode {
  return useDeferredValue(children, <Loading />);
}

function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const identity = useRead('GET /api/v1/me');
  if (identity.data)
    return (
      <HostOpener value={identity.data.operations.includes('POST /api/v1/private-hosts') ? OpenHost : undefined}>
        {children}
      </HostOpener>
    );
  return (
    <BareLayout>
      <Loaded query={identity}>{() => null}</Loaded>
    </BareLayout>
  );
}

function NotFound(): ReactNode {
  return (
    <>
      <PageHeader title="Page not found" />
      <EmptyState
        icon={Compass}
        title="There is nothing at this address"
        action={<ButtonLink href="/">Go to the console</ButtonLink>}
      >
        The link may be incomplete.
      </EmptyState>
    </>
  );
}
