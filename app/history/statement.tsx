// The items of a history, the newest first, with their filters, their sum and their export.
import { Download } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { plural, t } from "../../protocol/text.ts";
import { historyCsv } from "../../sdk/history/csv.ts";
import { addUpItems, filterItems, type HistoryFilter, type HistoryItem } from "../../sdk/history/item.ts";
import { unitOf } from "../../sdk/plan.ts";
import { useMakeReceipts } from "../receipt/receipt-button.tsx";
import { type Owner, useRuntime } from "../runtime/runtime.ts";
import { useTabState } from "../runtime/tab-state.tsx";
import { Button } from "../ui/button.tsx";
import { Fact, Facts } from "../ui/facts.tsx";
import { formatAmount, formatCount } from "../ui/format.ts";
import { saveFile } from "../ui/save-file.ts";
import { Chosen, spentNotesOf } from "./chosen.tsx";
import { Filters, isFiltering } from "./filters.tsx";
import { ItemRow } from "./item-row.tsx";
import { formatChange } from "./words.ts";

const ROWS_PER_PAGE = 50;

/** Until it `isRead`, items may still come, and nothing is exported. */
type Props = { owner: Owner; items: HistoryItem[]; isRead: boolean; isDating: boolean };

export function Statement({ owner, items, isRead, isDating }: Props): ReactNode {
  const { deployment } = useRuntime();
  const makeReceipts = useMakeReceipts(owner);
  const [filter, setFilter] = useTabState<HistoryFilter>(`history filter ${owner.id}`, {});
  const [ticked, setTicked] = useState<readonly string[]>([]);
  const [wantedPage, setPage] = useState(0);
  const top = useRef<HTMLParagraphElement>(null);

  const shown = filterItems(items, filter);
  const page = Math.min(wantedPage, Math.max(Math.ceil(shown.length / ROWS_PER_PAGE) - 1, 0));
  const first = page * ROWS_PER_PAGE;
  const rows = shown.toReversed().slice(first, first + ROWS_PER_PAGE);
  const canChoose = ({ spent, unspent }: HistoryItem): boolean =>
    !owner.isReadOnly && Boolean(spent ?? unspent);
  const chosen = items.filter((item) => ticked.includes(item.reference) && canChoose(item));
  const isPeriod = Boolean(filter.from || filter.until);
  const isReady = isRead && !(isPeriod && isDating);
  // A receipt cannot be taken back, so none is made of a payment that may lie outside the period.
  const spent = owner.isReadOnly ? [] : spentNotesOf(shown.filter(({ date }) => date || !isPeriod));
  const undated = shown.filter(({ date }) => !date).length;

  function tick(reference: string, isTicked: boolean): void {
    setTicked(isTicked ? [...ticked, reference] : ticked.filter((each) => each !== reference));
  }
  function turnTo(next: number): void {
    setPage(next);
    top.current?.focus();
  }

  return (
    <>
      {shown.length > 0 && <Totals items={shown} isBalance={!isFiltering({ ...filter, token: undefined })} />}
      <Filters
        items={items}
        filter={filter}
        onChange={(next) => {
          setFilter(next);
          setPage(0);
        }}
      />
      <div className="grid gap-2 sm:auto-cols-fr sm:grid-flow-col">
        <Button
          look="secondary"
          icon={Download}
          disabled={!isReady || shown.length === 0}
          onClick={() => saveFile("slotpool-history.csv", "text/csv", historyCsv(deployment, shown))}
        >
          {t`Export CSV`}
        </Button>
        {spent.length > 0 && (
          <Button look="secondary" disabled={!isReady} onClick={() => makeReceipts(spent)}>
            {plural(spent.length, "Receipt for # payment", "Receipts for # payments")}
          </Button>
        )}
      </div>
      <p ref={top} tabIndex={-1} role="status" className="text-muted text-sm outline-none">
        {shown.length === 0
          ? t`Nothing fits this filter.`
          : t`Showing ${formatCount(first + 1)} to ${formatCount(first + rows.length)} of ${formatCount(shown.length)}, the newest first. Days are in UTC.`}{" "}
        {undated > 0 &&
          plural(
            undated,
            "# has no known date, so every period includes it.",
            "# have no known date, so every period includes them.",
          )}
      </p>
      <ol aria-label={t`History`} className="-my-3 divide-y divide-line">
        {rows.map((item) => (
          <ItemRow
            key={item.reference}
            owner={owner}
            item={item}
            isChosen={ticked.includes(item.reference)}
            onChoose={canChoose(item) ? (isTicked) => tick(item.reference, isTicked) : undefined}
          />
        ))}
      </ol>
      {shown.length > ROWS_PER_PAGE && (
        <div className="grid gap-2 sm:grid-cols-2">
          <Button look="secondary" disabled={page === 0} onClick={() => turnTo(page - 1)}>
            {t`Newer`}
          </Button>
          <Button
            look="secondary"
            disabled={first + rows.length === shown.length}
            onClick={() => turnTo(page + 1)}
          >
            {t`Older`}
          </Button>
        </div>
      )}
      {chosen.length > 0 && <Chosen owner={owner} items={chosen} onClear={() => setTicked([])} />}
    </>
  );
}

function Totals({ items, isBalance }: { items: readonly HistoryItem[]; isBalance: boolean }): ReactNode {
  const { deployment } = useRuntime();
  return (
    <Facts>
      {[...addUpItems(items)].map(([token, total]) => {
        const unit = unitOf(deployment, token);
        return (
          <Fact
            key={String(token)}
            label={isBalance ? t`Total in ${unit.symbol}` : t`Change in ${unit.symbol}`}
          >
            <strong className="wrap-anywhere font-semibold">
              {isBalance ? formatAmount(total, unit) : formatChange(deployment, token, total)}
            </strong>
          </Fact>
        );
      })}
    </Facts>
  );
}
