import { QueryClientProvider } from "@tanstack/react-query";
import { type ComponentType, lazy, type ReactNode, Suspense, useEffect } from "react";
import { WagmiProvider } from "wagmi";
import { Redirect, Router, useLocation, useRoute } from "wouter";
import { useHashLocation } from "wouter/use-hash-location";
import { allPools, isLocal } from "../../protocol/deployment.ts";
import { type Runtime, RuntimeContext, useLanguage, useRuntime } from "../runtime/runtime.ts";
import { TabStateProvider } from "../runtime/tab-state.tsx";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Waiting } from "../ui/spinner.tsx";
import { PageBoundary } from "./breakdown.tsx";
import { Layout } from "./layout.tsx";
import {
  ACCOUNT_PATH,
  HISTORY_PATH,
  HOME_PATH,
  isPageName,
  PAGE_TITLES,
  PAY_PATH,
  type PageName,
  type PageProps,
  pathTo,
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

const HomePage = lazy(() => import("../home/home-page.tsx"));
const HistoryPage = lazy(() => import("../history/history-page.tsx"));
const AccountPage = lazy(() => import("../account/account-page.tsx"));
const PayRequestPage = lazy(() => import("../request/pay-page.tsx"));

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
  const pools = allPools(useRuntime().deployment);
  const [, params] = useRoute("/:address/:page");
  const [location] = useLocation();
  const [firstPool] = pools;
  if (location === ACCOUNT_PATH) {
    return (
      <Layout pool={firstPool}>
        <Page title="Account">
          <AccountPage />
        </Page>
      </Layout>
    );
  }
  if (location === HISTORY_PATH) {
    return (
      <Layout pool={firstPool}>
        <Page title="History">
          <HistoryPage />
        </Page>
      </Layout>
    );
  }
  if (location === HOME_PATH && firstPool) {
    return (
      <Layout pool={firstPool}>
        <Page title="Home">
          <HomePage />
        </Page>
      </Layout>
    );
  }
  if (!firstPool) return <Redirect replace to={ACCOUNT_PATH} />;
  if (location.startsWith(PAY_PATH)) {
    return (
      <Layout pool={firstPool}>
        <Page title="Pay a request">
          <PayRequestPage />
        </Page>
      </Layout>
    );
  }
  if (!params || !isPageName(params.page)) return <Redirect replace to={pathTo(firstPool, "deposit")} />;

  const pool = pools.find(({ address }) => address === params.address.toLowerCase());
  const View = VIEWS[params.page];
  return (
    <Layout pool={pool ?? firstPool}>
      {pool ? (
        <Page title={PAGE_TITLES[params.page]}>
          <View pool={pool} />
        </Page>
      ) : (
        <UnknownPool instead={pathTo(firstPool, params.page)} />
      )}
    </Layout>
  );
}

function Page({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useEffect(() => {
    document.title = `${title} · Slotpool`;
  }, [title]);
  return (
    <PageBoundary key={title}>
      <Suspense
        fallback={
          <div className="mx-auto py-16">
            <h1 className="sr-only">{title}</h1>
            <Waiting>Loading…</Waiting>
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
    ? "The local chain may have been reset since the link was made."
    : "If you have money in it, open the site where you deposited.";
  return (
    <Screen title="This link is for another pool" lead={why}>
      <Button onClick={() => navigate(instead, { replace: true })}>Open this site's pool</Button>
    </Screen>
  );
}
