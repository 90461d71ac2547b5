// A browser's translator replaces text nodes. React would then crash as it removes one, or change an amount in a node
// that is no longer shown. It is safe with text that is all that its element holds, which it sets anew at each change.
// So all our JSX is made through this, which gives every other text an element of its own.
import { createElement, Fragment, type ReactNode } from "react";

const isText = (node: ReactNode): node is string | number =>
  (typeof node === "string" && node !== "") || typeof node === "number";

const isNothing = (node: ReactNode): boolean => node == null || node === "" || typeof node === "boolean";

/** Texts in a row share a span. The list keeps its length, since React tells children apart by their places. */
function wrap(children: readonly ReactNode[]): ReactNode[] {
  const wrapped: ReactNode[] = [];
  let run: { at: number; text: string } | undefined;
  for (const [at, child] of children.entries()) {
    if (isText(child)) {
      run = { at: run?.at ?? at, text: `${run?.text ?? ""}${child}` };
      wrapped[at] = null;
      wrapped[run.at] = createElement("span", { key: `text ${run.at}` }, run.text);
    } else {
      if (!isNothing(child)) run = undefined;
      wrapped[at] = Array.isArray(child) ? wrap(child) : child;
    }
  }
  return wrapped;
}

function ownText(type: unknown, children: ReactNode): ReactNode {
  const isElement = typeof type === "string";
  if (!isElement && type !== Fragment) return children;
  if (!Array.isArray(children)) return isElement || !isText(children) ? children : wrap([children]);
  const isAllText = children.some(isText) && children.every((child) => isText(child) || isNothing(child));
  return isElement && isAllText ? children.filter(isText).join("") : wrap(children);
}

/** Adapts one of the functions that JSX is compiled to. */
export function withOwnText<Type, Rest extends unknown[], Made>(
  make: (type: Type, props: unknown, ...rest: Rest) => Made,
): (type: Type, props: { children?: ReactNode }, ...rest: Rest) => Made {
  return (type, props, ...rest) => {
    const children = ownText(type, props.children);
    return make(type, children === props.children ? props : { ...props, children }, ...rest);
  };
}
