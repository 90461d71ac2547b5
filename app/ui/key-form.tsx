import { useMutation } from "@tanstack/react-query";
import { type ComponentProps, type ReactNode, useState } from "react";
import { t } from "../../protocol/text.ts";
import { Button } from "./button.tsx";
import { Form } from "./field.tsx";
import { TextOrFile } from "./text-or-file.tsx";

type Props = Pick<ComponentProps<typeof TextOrFile>, "label" | "kind" | "placeholder"> & {
  /** Rejects with the reason if the text opens nothing. */
  open(text: string): Promise<void>;
};

/** Takes a key that is pasted or chosen as a file, and opens it. */
export function KeyForm({ open, ...field }: Props): ReactNode {
  const [text, setText] = useState("");
  const [problem, setProblem] = useState<string>();
  const { mutate: submit, isPending } = useMutation({
    mutationFn: open,
    onError: ({ message }) => setProblem(message),
    gcTime: 0,
  });
  return (
    <Form onSubmit={() => submit(text)}>
      <TextOrFile
        {...field}
        text={text}
        problem={problem}
        onType={setText}
        file={{ onText: submit, onProblem: setProblem }}
      />
      <Button type="submit" busy={isPending}>
        {t`Open`}
      </Button>
    </Form>
  );
}
