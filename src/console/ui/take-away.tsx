import { type ReactNode, useEffect, useState } from "react";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 2_500;
const DOWNLOAD_MS = 60_000;

export function download(fileName: string, content: Blob | string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(typeof content === "string" ? new Blob([content]) : content);
  link.download = fileName;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), DOWNLOAD_MS);
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }): ReactNode {
  const [outcome, setOutcome] = useState<string>();
  useEffect(() => {
    const timer = outcome && setTimeout(() => setOutcome(undefined), SHOWN_MS);
    return () => clearTimeout(timer || undefined);
  }, [outcome]);

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // There is no clipboard on plain http.
      setOutcome("Select the text to copy it");
    }
  }

  return (
    <button type="button" aria-live="polite" onClick={copy}>
      <Icon name={outcome === "Copied" ? "check" : "copy"} />
      {outcome ?? label}
    </button>
  );
}
