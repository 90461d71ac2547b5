import { Check, Link } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { useClipboard } from "../ui/copy.tsx";

export function CopyLink({ url }: { url: string }): ReactNode {
  const { state, copy } = useClipboard();
  return (
    <>
      <Button look="link" icon={state === "copied" ? Check : Link} onClick={() => copy(url)}>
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
