import { Download } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { PHRASE_WORDS, type Phrase } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Field, Form, PRIVATE_INPUT } from "../ui/field.tsx";
import { saveFile } from "../ui/save-file.ts";

/** `asked` is how many words the user must give back. It must divide `PHRASE_WORDS`. */
type Props = { phrase: Phrase; asked: number; onConfirmed(): void; notice?: ReactNode; children: ReactNode };

/** Shows a phrase, and then hides it and asks for some of its words. */
export function BackUp({ phrase, asked, onConfirmed, notice, children }: Props): ReactNode {
  const [isShown, setShown] = useState(true);
  if (!isShown) {
    return (
      <Screen title={t`Check your backup`} lead={t`Give these words from what you saved.`}>
        <Quiz phrase={phrase} asked={asked} onConfirmed={onConfirmed} />
        <Button look="link" onClick={() => setShown(true)}>
          {t`Show the phrase again`}
        </Button>
      </Screen>
    );
  }
  return (
    <Screen
      title={t`Save your recovery phrase`}
      lead={t`Whoever has these words can take your deposits, and nobody can replace them. Write them down in order, or keep the file somewhere safe.`}
    >
      {notice}
      <Words phrase={phrase} />
      <Button onClick={() => setShown(false)}>{t`I have saved it`}</Button>
      {children}
    </Screen>
  );
}

export function Words({ phrase: { words } }: { phrase: Phrase }): ReactNode {
  const numbered = words.map((word, at) => `${at + 1}. ${word}`);
  const file = `Slotpool recovery phrase

Whoever has these words can withdraw your deposits, and nobody can replace them.
Keep this file private. To find your notes, give it to the My notes page.
It is not a wallet's phrase.

${numbered.join("\n")}
`;
  return (
    <>
      {/* A browser's translator would send the words to its server. */}
      <ul
        aria-label={t`Your words`}
        translate="no"
        className="grid grid-cols-2 gap-2 rounded-xl bg-well p-4 font-mono sm:grid-cols-3"
      >
        {words.map((word, at) => (
          <li key={numbered[at]}>
            <span className="inline-block w-7 text-right text-muted text-sm">{at + 1}.</span> {word}
          </li>
        ))}
      </ul>
      <Button
        look="secondary"
        icon={Download}
        onClick={() => saveFile("slotpool-phrase.txt", "text/plain", file)}
      >
        {t`Download backup`}
      </Button>
    </>
  );
}

function Quiz({ phrase: { words }, asked, onConfirmed }: Omit<Props, "children">): ReactNode {
  const stretch = PHRASE_WORDS / asked;
  const [places] = useState(() =>
    Array.from({ length: asked }, (_, at) => Math.floor((at + Math.random()) * stretch)),
  );
  const [answers, setAnswers] = useState<Record<number, string>>({});
  const [wrong, setWrong] = useState<number[]>([]);

  const fields = useRef<(HTMLElement | null)[]>([]);
  const isRight = (place: number, text = ""): boolean =>
    text.toLowerCase().replace(/[^a-z]/g, "") === words[place];
  useEffect(() => fields.current[0]?.focus(), []);

  function check(): void {
    const missed = places.filter((place) => !isRight(place, answers[place]));
    setWrong(missed);
    if (missed.length === 0) onConfirmed();
    else fields.current[places.indexOf(missed[0] as number)]?.focus();
  }

  function answer(place: number, text: string): void {
    setAnswers({ ...answers, [place]: text });
    if (!isRight(place, text)) return;
    setWrong(wrong.filter((each) => each !== place));
    fields.current[places.indexOf(place) + 1]?.focus();
  }

  return (
    <Form onSubmit={check}>
      {places.map((place, at) => (
        <Field
          key={place}
          label={t`Word ${place + 1}`}
          problem={
            wrong.includes(place) ? t`This is not that word. Compare your backup with the phrase.` : undefined
          }
        >
          {(control) => (
            <input
              {...control}
              {...PRIVATE_INPUT}
              ref={(field) => {
                fields.current[at] = field;
              }}
              className="field"
              value={answers[place] ?? ""}
              onChange={({ target }) => answer(place, target.value)}
              // Enter after a right word lands in the next field, which is not wrong yet.
              onKeyDown={(event) => event.key === "Enter" && !answers[place] && event.preventDefault()}
            />
          )}
        </Field>
      ))}
      <Button type="submit">{t`Confirm`}</Button>
    </Form>
  );
}
