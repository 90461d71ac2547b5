import { useMutation } from "@tanstack/react-query";
import { Languages } from "lucide-react";
import type { ReactNode } from "react";
import { t } from "../../protocol/text.ts";
import { useLanguage, useRuntime } from "../runtime/runtime.ts";
import { Spinner } from "../ui/spinner.tsx";
import { LANGUAGES, type LanguageCode } from "./language.ts";

export function LanguageChoice(): ReactNode {
  const { chooseLanguage } = useRuntime();
  const code = useLanguage();
  const { mutate, variables, isPending, isError } = useMutation({
    mutationFn: chooseLanguage,
    scope: { id: "language" },
  });
  return (
    <div className="flex flex-col items-center gap-1 print:hidden">
      <div className="flex max-w-full items-center gap-2 text-sm">
        {isPending ? <Spinner /> : <Languages aria-hidden className="size-4 shrink-0" />}
        <select
          aria-label={t`Language`}
          translate="no"
          className="min-w-0 cursor-pointer rounded-lg border border-line bg-card px-2 py-1.5 text-ink"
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
        <p role="alert" className="text-danger">
          {t`That language could not be downloaded. Check your connection, and try again.`}
        </p>
      )}
      {code !== "en" && <p>{t`Machine translation. If in doubt, read the English.`}</p>}
    </div>
  );
}
