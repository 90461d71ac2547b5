import { useLocation } from "wouter";
import type { Pool } from "../../protocol/deployment.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { defaultPool, type PageName, pathTo } from "./pages.ts";

/** Gives a function that goes to a page. It keeps the URL's pool, so that the browser's history does not show a note's pool. */
export function useGoTo(): (page: PageName) => void {
  const [location, navigate] = useLocation();
  const pool = defaultPool(useRuntime().deployment) as Pool;
  return (page) =>
    navigate(location.startsWith("/0x") ? location.replace(/[^/]*$/, page) : pathTo(pool, page));
}
