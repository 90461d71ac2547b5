import { useLocation } from "wouter";
import type { Pool } from "../../protocol/deployment.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { defaultPool, type PageName, pathTo } from "./pages.ts";

/** Keeps the pool that the URL names. A note's own pool would stay in the browser's history. */
export function useGoTo(): (page: PageName) => void {
  const [location, navigate] = useLocation();
  const pool = defaultPool(useRuntime().deployment) as Pool;
  return (page) =>
    navigate(location.startsWith("/0x") ? location.replace(/[^/]*$/, page) : pathTo(pool, page));
}
