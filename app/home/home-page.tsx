import type { ReactNode } from "react";

export default function HomePage(): ReactNode {
  return null;
}
