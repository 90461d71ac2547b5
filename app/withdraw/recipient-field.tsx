import { type ReactNode, useState } from "react";
import { type Address, bytesToHex, checksumAddress } from "viem";
import { type Deployment, isLocal } from "../../protocol/deployment.ts";
import { parseRecipient, RecipientError } from "../../protocol/recipient.ts";
import { t } from "../../protocol/text.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { Button } from "../ui/button.tsx";
import { Field, PRIVATE_INPUT } from "../ui/field.tsx";

const ADDRESS_BYTES = 20;
const ADDRESS_LENGTH = 42;

export function readRecipient(deployment: Deployment, text: string): { address?: Address; problem?: string } {
  if (text.trim() === "") return {};
  try {
    return { address: parseRecipient(text, deployment) };
  } catch (error) {
    if (error instanceof RecipientError) return { problem: error.message };
    throw error;
  }
}

/** Nobody has its key, so it is fit for play money only. */
function demoAddress(): Address {
  return checksumAddress(bytesToHex(crypto.getRandomValues(new Uint8Array(ADDRESS_BYTES))));
}

/** `action` takes the place of the offer of a fresh demo address. */
type Props = { text: string; problem?: string; action?: ReactNode; onChange(text: string): void };

export function RecipientField({ text, problem, action, onChange }: Props): ReactNode {
  const { deployment } = useRuntime();
  const [focused, setFocused] = useState(false);
  const isBeingTyped = focused && text.length < ADDRESS_LENGTH && /^(0(x[0-9a-f]*)?)$/i.test(text);
  return (
    <Field
      label={t`Recipient`}
      problem={isBeingTyped ? undefined : problem}
      action={
        action ??
        (isLocal(deployment) && (
          <Button look="link" onClick={() => onChange(demoAddress())}>{t`Use a fresh demo address`}</Button>
        ))
      }
    >
      {(control) => (
        // A text area wraps, so that a narrow screen still shows the whole address.
        <textarea
          {...control}
          {...PRIVATE_INPUT}
          rows={1}
          className="field"
          placeholder="0x…"
          value={text}
          onChange={({ target }) => onChange(target.value)}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
        />
      )}
    </Field>
  );
}
