// A browser's translator replaces text nodes. React would then crash as it removes one, or change an amount in a node
// that is no longer shown. It is safe with text that is all that its element holds, which it sets anew at each change.
// So all our JSX is made through this, which gives every other text an element of its own.
// It cannot see a text that a component returns bare, so none may.
import { createElement, type ReactNode } from "react";

const isText = (node: ReactNode): node is string | number | bigint =>
  (typeof node === "string" && node !== "") || typeof node === "number" || typeof node === "bigint";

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

/** A component may be a library's, such as a link, which puts its children into an element as they are. */
function ownText(type: unknown, children: ReactNode): ReactNode {
  // React's own types, such as a fragment or a suspense, have no element that could hold a text.
  const canHoldText = typeof type !== "symbol";
  if (!Array.isArray(children)) return canHoldText || !isText(children) ? children : wrap([children]);
  const isAllText = children.some(isText) && children.every((child) => isText(child) || isNothing(child));
  return canHoldText && isAllText ? children.filter(isText).join("") : wrap(children);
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
