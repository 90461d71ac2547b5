import { Check, Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { useClipboard } from "../ui/copy.tsx";
import { formatLink, type Link } from "./link.ts";

export function CopyLink({ link }: { link: Link }): ReactNode {
  const url = new URL(formatLink(link), location.href).href;
  const { state, copy } = useClipboard();
  return (
    <>
      <Button look="link" icon={state === "copied" ? Check : Link2} onClick={() => copy(url)}>
        {state === "copied" ? "Copied" : "Copy link"}
      </Button>
      {state === "blocked" && (
        <p role="alert" className="w-full text-sm">
          This browser blocks copying. The link is{" "}
          <span className="select-all break-all font-mono">{url}</span>
        </p>
      )}
    </>
  );
}
