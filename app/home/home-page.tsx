import type { ReactNode } from "react";
import { Welcome } from "./welcome.tsx";

export function HomePage(): ReactNode {
  return <Welcome />;
}
