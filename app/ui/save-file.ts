const REVOKE_AFTER_MS = 60_000;

/** Browsers keep the names of downloads, so `name` must tell nothing. A random ending tells the files apart. */
export function saveFile(name: string, type: string, content: string | Blob): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([content], { type: `${type};charset=utf-8` }));
  const ending = crypto.getRandomValues(new Uint32Array(1))[0]?.toString(36);
  link.download = name.replace(/(\.\w+)?$/, `-${ending}$1`);
  link.click();
  // The browser may first ask where to save it.
  setTimeout(() => URL.revokeObjectURL(link.href), REVOKE_AFTER_MS);
}
