import * as react from "react/jsx-dev-runtime";
import { withOwnText } from "./own-text.ts";

export const { Fragment } = react;

/** React would warn of a static list of children that has become one text. */
export const jsxDEV = withOwnText<Parameters<typeof react.jsxDEV>[0], [string | undefined, boolean], unknown>(
  (type, props, key, isStatic) =>
    react.jsxDEV(type, props, key, isStatic && Array.isArray((props as { children?: unknown }).children)),
);
