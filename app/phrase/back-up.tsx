import { Download } from "lucide-react";
import { type ReactNode, useState } from "react";
import { PHRASE_WORDS, type Phrase } from "../../protocol/phrase.ts";
import { t } from "../../protocol/text.ts";
import { Button } from "../ui/button.tsx";
import { Screen } from "../ui/card.tsx";
import { Form, TextField } from "../ui/field.tsx";
import { saveFile } from "../ui/save-file.ts";

/** `asked` is how many of the words, and divides their number. */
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

  function check(): void {
    const missed = places.filter(
      (place) => answers[place]?.toLowerCase().replace(/[^a-z]/g, "") !== words[place],
    );
    setWrong(missed);
    if (missed.length === 0) onConfirmed();
  }

  return (
    <Form onSubmit={check}>
      {places.map((place) => (
        <TextField
          key={place}
          label={`Word ${place + 1}`}
          value={answers[place] ?? ""}
          problem={
            wrong.includes(place) ? "This is not that word. Compare your backup with the phrase." : undefined
          }
          onText={(text) => setAnswers({ ...answers, [place]: text })}
        />
      ))}
      <Button type="submit">{t`Confirm`}</Button>
    </Form>
  );
}
