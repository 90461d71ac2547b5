// Runs a plan under whatever V8 flags this process was given.
import { serveParent } from "../../services/child.ts";
import { runInNode } from "./platform.ts";

export type TierChild = typeof runInNode;

await serveParent(runInNode);
