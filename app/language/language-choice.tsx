import { useMutation } from "@tanstack/react-query";
import { Languages } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { useLanguage, useRuntime } from "../runtime/runtime.ts";
import { Spinner } from "../ui/spinner.tsx";
import { LANGUAGES, type LanguageCode } from "./language.ts";

/** An icon, which fits beside the wallet on a phone, over the browser's own list. */
export function LanguageChoice(): ReactNode {
  const { chooseLanguage } = useRuntime();
  const code = useLanguage();
  const { mutate, variables, isPending, isError } = useMutation({
    mutationFn: chooseLanguage,
    scope: { id: "language" },
  });
  return (
    <>
      <div className="relative grid size-10 shrink-0 place-items-center rounded-full border border-line bg-card text-muted outline-accent outline-offset-2 hover:bg-well has-focus-visible:outline-2">
        {isPending ? <Spinner /> : <Languages aria-hidden className="size-4" />}
        <select
          aria-label={t`Language`}
          title={t`Language`}
          translate="no"
          className="absolute inset-0 size-full cursor-pointer bg-card text-ink opacity-0"
          value={isPending ? variables : code}
          onChange={({ target }) => mutate(target.value as LanguageCode)}
        >
          {Object.entries(LANGUAGES).map(([each, name]) => (
            <option key={each} value={each} lang={each}>
              {name}
            </option>
          ))}
        </select>
      </div>
      {isError && (
        <p role="alert" className="order-last w-full text-right text-danger text-xs">
          {t`That language could not be downloaded. Check your connection, and try again.`}
        </p>
      )}
    </>
  );
}
