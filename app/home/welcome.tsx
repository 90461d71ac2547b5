// A first visit: what each way of paying hides and shows, and who stands behind the site.
import { ArrowLeftRight, Coins, Eye, EyeOff, type LucideIcon, ShieldCheck, Vault } from "lucide-react";
import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { type Deployment, isLocal } from "../../protocol/deployment.ts";
import { t } from "../../protocol/text.ts";
import { useStartDeposit } from "../deposit/draft.tsx";
import { useRuntime } from "../runtime/runtime.ts";
import { OutsideLink } from "../shell/frame.tsx";
import { ACCOUNT_PATH, defaultPool, GUIDE_FILE, offersAccounts, SOURCE_FILE } from "../shell/pages.ts";
import { Button } from "../ui/button.tsx";
import { Card, Title } from "../ui/card.tsx";

type Way = { icon: LucideIcon; title: string; summary: string; hides: string; shows: string };

function waysOf(deployment: Deployment): Way[] {
  const anyAmount = {
    icon: ArrowLeftRight,
    title: t`Any amount`,
    summary: t`Deposit once, then pay exact sums.`,
    hides: t`Which deposit a payment came from.`,
    shows: t`Who deposits, who is paid, how much and when. A rare amount can give you away.`,
  };
  const fixedSizes = {
    icon: Coins,
    title: t`Fixed sizes`,
    summary: t`Deposit round sums that all look alike.`,
    hides: t`Which deposit of that size a payment came from.`,
    shows: t`Who deposits, who is paid, the size and when.`,
  };
  const account = {
    icon: Vault,
    title: t`Private account`,
    summary: t`Pay other accounts, as for salaries.`,
    hides: t`Your balance and what you pay, unless two of its three operators collude.`,
    shows: t`Who pays whom and when, and what you top up or withdraw.`,
  };
  return [
    ...(deployment.amountPools?.length ? [anyAmount] : []),
    ...(deployment.pools.length > 0 ? [fixedSizes] : []),
    ...(offersAccounts(deployment) ? [account] : []),
  ];
}

/** `children` is the way in for someone who has been here before. */
export function Welcome({ children }: { children?: ReactNode }): ReactNode {
  const { deployment } = useRuntime();
  const startDeposit = useStartDeposit();
  const [, navigate] = useLocation();
  const hasPools = defaultPool(deployment) !== undefined;
  return (
    <Card>
      <div className="grid items-center gap-x-10 gap-y-5 @3xl:grid-cols-[1fr_17rem]">
        <header>
          <Title>{t`Pay in private`}</Title>
          <p className="mt-1.5 text-muted">
            {t`On a blockchain, anyone can follow your money. Slotpool hides part of each payment, and you choose which part.`}
          </p>
        </header>
        <div className="flex flex-col gap-2">
          {hasPools ? (
            <Button onClick={() => startDeposit()}>{t`Make a deposit`}</Button>
          ) : (
            <Button onClick={() => navigate(ACCOUNT_PATH)}>{t`Go to private accounts`}</Button>
          )}
          {hasPools && children}
        </div>
      </div>
      <ul
        aria-label={t`Ways to pay`}
        className="grid auto-cols-fr gap-3 @3xl:grid-flow-col @3xl:grid-rows-[repeat(3,auto)]"
      >
        {waysOf(deployment).map((way) => (
          <WayToPay key={way.title} {...way} />
        ))}
      </ul>
      <p className="flex gap-2 text-muted text-sm">
        <ShieldCheck aria-hidden className="mt-0.5 size-4 shrink-0 text-accent" />
        <span>
          {t`Depositors are screened. If your deposit is refused, you can take it back to the address that it came from.`}{" "}
          {hasPools && t`A pool hides you only among its other depositors, so a quiet one hides little.`}
        </span>
      </p>
      <About />
    </Card>
  );
}

function WayToPay({ icon: Icon, title, summary, hides, shows }: Way): ReactNode {
  const facts = [
    { Mark: EyeOff, label: t`Hidden`, text: hides, color: "text-accent" },
    { Mark: Eye, label: t`Public`, text: shows, color: "text-muted" },
  ];
  return (
    <li className="row-span-3 grid grid-rows-subgrid rounded-xl bg-well p-4 text-sm">
      <div>
        <h2 className="flex items-center gap-2 font-semibold text-base">
          <Icon aria-hidden className="size-4 shrink-0 text-accent" />
          {title}
        </h2>
        <p className="text-muted">{summary}</p>
      </div>
      {facts.map(({ Mark, label, text, color }) => (
        <dl key={label}>
          <dt className={`flex items-center gap-1.5 font-medium text-xs ${color}`}>
            <Mark aria-hidden className="size-3.5 shrink-0" />
            {label}
          </dt>
          <dd>{text}</dd>
        </dl>
      ))}
    </li>
  );
}

function About(): ReactNode {
  const { deployment } = useRuntime();
  const { operator, sourceUrl = SOURCE_FILE } = deployment;
  return (
    <p className="flex flex-wrap items-baseline gap-x-6 border-line border-t pt-3 text-muted text-sm">
      <OutsideLink href={GUIDE_FILE}>{t`How it works`}</OutsideLink>
      <OutsideLink href={sourceUrl}>{t`Source code`}</OutsideLink>
      {operator ? (
        <OutsideLink href={operator.url}>{t`Run by ${operator.name}`}</OutsideLink>
      ) : (
        <span>
          {isLocal(deployment)
            ? t`You run this site, on your own computer.`
            : t`This site does not say who runs it.`}
        </span>
      )}
    </p>
  );
}
