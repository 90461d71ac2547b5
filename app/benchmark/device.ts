import type { Device } from "../../bench/result.ts";

/** The memory that a device is taken to have if its browser does not tell. */
const CAUTIOUS_GIB = { phone: 2, tablet: 2, computer: 4 };

export function thisDevice(): Omit<Device, "threads"> {
  return { class: classOf(navigator), browser: browserOf(navigator) };
}

/** Half of the device's memory: the system and other tabs need the rest. */
export function spareBytes(): number {
  const { deviceMemory = CAUTIOUS_GIB[classOf(navigator)] } = navigator as { deviceMemory?: number };
  return (deviceMemory * 2 ** 30) / 2;
}

function classOf({ userAgent, maxTouchPoints }: Navigator): Device["class"] {
  // An iPad calls itself a Mac, and no Mac has a touch screen.
  if (/iPad/.test(userAgent) || (/Macintosh/.test(userAgent) && maxTouchPoints > 1)) return "tablet";
  if (/Mobi/.test(userAgent)) return "phone";
  return /Android/.test(userAgent) ? "tablet" : "computer";
}

/** The family of the browser's JavaScript engine, which decides the times: every browser on iOS counts as Safari. */
function browserOf({ userAgent }: Navigator): Device["browser"] {
  if (/Firefox\//.test(userAgent)) return "firefox";
  if (/Chrome\//.test(userAgent)) return "chromium";
  return /AppleWebKit\//.test(userAgent) ? "safari" : "other";
}
