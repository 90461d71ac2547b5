// Links that open this site in a phone wallet's own browser. Each goes through the wallet maker's web host, so it names
// only the site, and nothing of the address's query or fragment.
import { type ReactNode, useId } from "react";
import { useLocation } from "wouter";
import { t } from "../../protocol/text.ts";
import { PAY_PATH } from "../shell/pages.ts";

const LINKS: Record<string, (site: string) => string> = {
  MetaMask: (site) => `https://link.metamask.io/dapp/${site.replace(/^https?:\/\//, "")}`,
  "Base (Coinbase Wallet)": (site) => `https://go.cb-w.com/dapp?cb_url=${encodeURIComponent(site)}`,
  "Trust Wallet": (site) =>
    `https://link.trustwallet.com/open_url?coin_id=60&url=${encodeURIComponent(site)}`,
};

export default function PhoneLinks(): ReactNode {
  const [path] = useLocation();
  const titleId = useId();
  const site = location.origin + location.pathname;
  return (
    <div
      role="note"
      aria-labelledby={titleId}
      className="wrap-anywhere flex flex-col gap-2 rounded-xl bg-well p-4 text-sm"
    >
      <p id={titleId} className="font-semibold">{t`Open this site in your wallet's app`}</p>
      <p>
        {path.startsWith(PAY_PATH)
          ? t`This browser has no wallet. Copy this page's link, and paste it into your wallet's own browser. The links below leave the payment request out, so that the wallet's maker does not see it.`
          : t`This browser has no wallet. Your wallet's own browser will not have a phrase that you make here, so go there first. The wallet's maker sees that you open this site.`}
      </p>
      <ul className="flex flex-wrap gap-x-5">
        {Object.entries(LINKS).map(([wallet, linkTo]) => (
          <li key={wallet}>
            <a
              href={linkTo(site)}
              rel="noreferrer"
              className="inline-block py-2 font-medium text-accent underline underline-offset-4"
            >
              {t`Open in ${wallet}`}
            </a>
          </li>
        ))}
      </ul>
    </div>
  );
}
