import { QueryClientProvider } from "@tanstack/react-query";
import { type ComponentType, lazy, type ReactNode, Suspense, useEffect } from "react";
import { WagmiProvider } from "wagmi";
import { Redirect, Router, useLocation, useRoute } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { allPools, isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { HomePage } from "../home/home-page.tsx";
import { type Runtime, RuntimeContext, useLanguage, useRuntime } from "../runtime/runtime.ts";
import { TabStateProvider } from "../runtime/tab-state.tsx";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { PageBoundary } from "./breakdown.tsx";
import { Layout } from "./layout.tsx";
import {
  ACCOUNT_PATH,
  defaultPool,
  HISTORY_PATH,
  HOME_PATH,
  isPageName,
  PAY_PATH,
  type PageName,
  type PageProps,
  pathTo,
  titleOf,
} from "./pages.ts";

const VIEWS: Record<PageName, ComponentType<PageProps>> = {
  deposit: lazy(() => import("../deposit/deposit-page.tsx")),
  pay: lazy(() => import("../withdraw/withdraw-page.tsx").then(({ PayPage }) => ({ default: PayPage }))),
  withdraw: lazy(() => import("../withdraw/withdraw-page.tsx")),
  notes: lazy(() => import("../my-notes/my-notes-page.tsx")),
  pool: lazy(() => import("../pool/pool-page.tsx")),
  request: lazy(() => import("../request/request-page.tsx")),
  receipt: lazy(() => import("../receipt/receipt-page.tsx")),
  verify: lazy(() => import("../receipt/verify-page.tsx")),
  settings: lazy(() => import("../settings/settings-page.tsx")),
};

const HistoryPage = lazy(() => import("../history/history-page.tsx"));
const AccountPage = lazy(() => import("../account/account-page.tsx"));
const PayRequestPage = lazy(() => import("../request/pay-request-page.tsx"));

export function App({ runtime }: { runtime: Runtime }): ReactNode {
  return (
    <RuntimeContext value={runtime}>
      <WagmiProvider config={runtime.wallets}>
        <QueryClientProvider client={runtime.queries}>
          <TabStateProvider>
            <Router hook={useHashLocation}>
              <Routes />
            </Router>
          </TabStateProvider>
        </QueryClientProvider>
      </WagmiProvider>
    </RuntimeContext>
  );
}

function Routes(): ReactNode {
  // Every page is drawn again when the language changes.
  useLanguage();
  const { deployment } = useRuntime();
  const [location] = useLocation();
  const [, params] = useRoute("/:address/:page");
  const pool = allPools(deployment).find(({ address }) => address === params?.address.toLowerCase());
  const ownPool = defaultPool(deployment);

  function page(): ReactNode {
    if (location === HOME_PATH) return show("home", t`Home`, <HomePage />);
    if (location === HISTORY_PATH) return show("history", t`History`, <HistoryPage />);
    if (location === ACCOUNT_PATH) return show("account", t`Account`, <AccountPage />);
    if (ownPool && location.startsWith(PAY_PATH)) return show("link", t`Pay a request`, <PayRequestPage />);
    if (!ownPool || !params || !isPageName(params.page)) return <Redirect replace to={HOME_PATH} />;
    if (!pool) return <UnknownPool instead={pathTo(ownPool, params.page)} />;
    const View = VIEWS[params.page];
    return show(params.page, titleOf(params.page), <View pool={pool} />);
  }

  return <Layout pool={pool}>{page()}</Layout>;
}

/** `name` keeps a page's state through a change of language. */
function show(name: string, title: string, view: ReactNode): ReactNode {
  return (
    <Page key={name} title={title}>
      {view}
    </Page>
  );
}

function Page({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = `${title} · Slotpool`;
  }, [title]);
  useEffect(() => void scrollTo(0, 0), []);
  return (
    <PageBoundary>
      <Suspense
        fallback={
          <div className="mx-auto py-16">
            <h1 className="sr-only">{title}</h1>
            <Waiting>{t`Loading…`}</Waiting>
          </div>
        }
      >
        {children}
      </Suspense>
    </PageBoundary>
  );
}

function UnknownPool({ instead }: { instead: string }): ReactNode {
  const { deployment } = useRuntime();
  const [, navigate] = useLocation();
  const why = isLocal(deployment)
    ? t`The local chain may have been reset since the link was made.`
    : t`If you have money in it, open the site where you deposited.`;
  return (
    <Screen title={t`This link is for another pool`} lead={why}>
      <Button onClick={() => navigate(instead, { replace: true })}>{t`Open this site's pool`}</Button>
    </Screen>
  );
}
