// The first page. All that needs a phrase is loaded only once the visitor has one, or asks to open one.
import { lazy, type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { useSession, VAULT_KEY } from "../phrase/session.ts";
import { readText } from "../runtime/stored.ts";
import { Button } from "../ui/button.tsx";
import { Welcome } from "./welcome.tsx";

const Overview = lazy(() => import("./overview.tsx"));

export function HomePage(): ReactNode {
  const [session] = useSession();
  const [isOpening, setOpening] = useState(false);
  if (session || isOpening) return <Overview onBack={session ? undefined : () => setOpening(false)} />;
  return (
    <Welcome>
      <Button look="secondary" onClick={() => setOpening(true)}>
        {readText("localStorage", VAULT_KEY) ? t`Unlock` : t`I have a recovery phrase`}
      </Button>
    </Welcome>
  );
}
