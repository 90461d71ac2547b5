import * as react from "react/jsx-runtime";
import { withOwnText } from "./own-text.ts";

export const { Fragment } = react;
export const jsx = withOwnText(react.jsx);
export const jsxs = jsx;
