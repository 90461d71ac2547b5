import { useLocation } from "wouter";
import { allPools, type Pool } from "../../protocol/deployment.ts";
import { useRuntime } from "../runtime/runtime.ts";
import { type PageName, pathTo } from "./pages.ts";

/** Keeps the pool that the URL names. A note's own pool would stay in the browser's history. */
export function useGoTo(): (page: PageName) => void {
  const [location, navigate] = useLocation();
  const [first] = allPools(useRuntime().deployment);
  return (page) =>
    navigate(location.startsWith("/0x") ? location.replace(/[^/]*$/, page) : pathTo(first as Pool, page));
}
