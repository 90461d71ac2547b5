import { Check, Copy } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Hex } from "viem";
import { t } from "../../protocol/text.ts";
import { Button } from "./button.tsx";
import { shorten } from "./format.ts";

type Clipboard = { state: "ready" | "copied" | "blocked"; copy(text: string): Promise<boolean> };

const FEEDBACK_MS = 2000;

export function useClipboard(): Clipboard {
  const [state, setState] = useState<Clipboard["state"]>("ready");
  useEffect(() => {
    if (state !== "copied") return;
    const timer = setTimeout(() => setState("ready"), FEEDBACK_MS);
    return () => clearTimeout(timer);
  }, [state]);

  async function copy(text: string): Promise<boolean> {
    try {
      await navigator.clipboard.writeText(text);
      setState("copied");
      return true;
    } catch {
      setState("blocked");
      return false;
    }
  }

  return { state, copy };
}

/** A link to hand to someone, shown whole above a button that copies it. */
export function CopyableText({ value }: { value: string }): ReactNode {
  const { state, copy } = useClipboard();
  return (
    <div className="flex flex-col gap-3">
      <p translate="no" className="select-all break-all rounded-xl bg-well p-4 font-mono text-xs">
        {value}
      </p>
      <Button icon={state === "copied" ? Check : Copy} onClick={() => copy(value)}>
        {state === "copied" ? t`Copied` : t`Copy the link`}
      </Button>
      {state === "blocked" && (
        <p role="alert" className="text-danger text-sm">
          {t`This browser blocks copying. Select the link above, and copy it yourself.`}
        </p>
      )}
    </div>
  );
}

/** A shortened hash or address, which a click copies. Where the browser blocks copying, it is shown whole, to be selected. */
export function CopyableHex({ value, label }: { value: Hex; label: string }): ReactNode {
  const { state, copy } = useClipboard();
  if (state === "blocked")
    return (
      <span translate="no" className="select-all break-all font-mono">
        {value}
      </span>
    );
  const Icon = state === "copied" ? Check : Copy;
  return (
    <button
      type="button"
      title={value}
      onClick={() => copy(value)}
      className="relative inline-flex cursor-pointer items-center gap-1.5 rounded font-mono hover:text-accent"
    >
      <span className="sr-only">{state === "copied" ? t`Copied` : label}</span>
      <span translate="no">{shorten(value)}</span>
      <Icon aria-hidden className="size-3.5 shrink-0 text-muted" />
    </button>
  );
}
