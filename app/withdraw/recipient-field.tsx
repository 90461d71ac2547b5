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

/** A random address. Nobody has its key, so it is fit for play money only. */
function demoAddress(): Address {
  return checksumAddress(bytesToHex(crypto.getRandomValues(new Uint8Array(ADDRESS_BYTES))));
}

function focusNextField(field: HTMLElement): void {
  const fields = [...document.querySelectorAll<HTMLElement>("main :is(textarea, input:not([hidden]))")];
  fields[fields.indexOf(field) + 1]?.focus();
}

/** `action` takes the place of the offer of a fresh demo address. */
type Props = {
  text: string;
  problem?: string;
  action?: ReactNode;
  autoFocus?: boolean;
  /** Whether a whole address that is pasted moves the focus on, as Enter does. */
  movesOnPaste?: boolean;
  onChange(text: string): void;
};

export function RecipientField({
  text,
  problem,
  action,
  autoFocus,
  movesOnPaste,
  onChange,
}: Props): ReactNode {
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
          // biome-ignore lint/a11y/noAutofocus: it is what the visitor came to the screen for
          autoFocus={autoFocus}
          enterKeyHint="next"
          onChange={({ target, nativeEvent }) => {
            onChange(target.value);
            const isPasted = nativeEvent instanceof InputEvent && nativeEvent.inputType === "insertFromPaste";
            if (movesOnPaste && isPasted && readRecipient(deployment, target.value).address)
              focusNextField(target);
          }}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.nativeEvent.isComposing) return;
            event.preventDefault();
            focusNextField(event.currentTarget);
          }}
          onFocus={() => setFocused(true)}
          onBlur={() => setFocused(false)}
        />
      )}
    </Field>
  );
}
